#include "krylith/base/vectors/index_map.hpp"

#include <mutex>

#include "krylith/base/storage/pattern.hpp"
#include "krylith/base/vectors/support.hpp"
#include "krylith/kernels/vectors/moves.hpp"

namespace krylith {

using namespace kernels;

struct IndexMap::Inverse {
  Pattern members;  ///< A row for each target
  Segments segments;
};

struct IndexMap::Lazy {
  std::mutex mutex;
  std::optional<Inverse> inverse;
};

namespace {

/// A counting sort by target. Each target's members are then put in order, so that their sum repeats.
Pattern members_of(const Array<Index>& targets, Index range) {
  const BackendPtr& backend = targets.backend();
  const Count n = targets.size(), bucket_count = Count{range} + 1;
  const Array<Index> buckets(n, backend), lengths = zeros<Index>(bucket_count, backend);
  const Array<Index> offsets(bucket_count + 1, backend);
  const Array<std::uint64_t> keys(n, backend);
  backend->run(n, BucketOfTarget{targets, range, buckets});
  backend->run(n, CountOccurrences{buckets, lengths});
  backend->scan(lengths.data(), bucket_count, view(offsets));
  backend->run(n, PlaceKeys{buckets, buckets, view(offsets), lengths, keys});
  const Array<Index> members(offsets.get(range), backend);
  if (!members.empty()) backend->sort_segments(keys.data(), members.size(), view(offsets), range);
  backend->run(members.size(), PositionOfKey{keys, members});
  return Pattern::trusted(range, static_cast<Index>(n), offsets.slice(0, bucket_count), members);
}

void require_distinct(const IndexMap& map, std::string_view user) {
  const Count most = map.inverse().members.longest_row;
  if (most > 1) fail("the map sends {} indices to one target, but {} needs distinct targets", most, user);
}

void require_permutation(const IndexMap& map) {
  require_distinct(map, "a permutation");
  const Count reached = map.inverse().members.entries();
  if (reached != map.size() || reached != map.range())
    fail("the map is no permutation: its {} indices reach {} of {} targets", map.size(), reached,
         map.range());
}

template <class T>
ProfileScope prepare_move(std::string_view operation, const LocalVector<T>& x, Count x_rows,
                          const IndexMap& map, LocalVector<T>& y, Count y_rows, bool zeroed = false) {
  require_vector("the input", x, x_rows, "the map", *map.backend());
  if (&x == &y && y_rows > 0) fail("the input and the output overlap in memory; clone() one of them");
  require_apart("the input", x.array(), "the output", y.array());
  prepare_vector("the output", y, y_rows, "the map", map.backend(), zeroed);
  return {operation, *map.backend(), x.array().bytes() + map.targets().bytes() + y.array().bytes()};
}

}  // namespace

IndexMap::IndexMap(const Array<Index>& targets, Index range)
    : range_(range), lazy_(std::make_shared<Lazy>()) {
  if (range < 0) fail("a map cannot have {} targets", range);
  if (targets.size() > max_index) fail("a map has at most {} indices, not {}", max_index, targets.size());
  check_indices("map", targets, range, -1);
  targets_ = targets.clone(targets.backend());
}

const IndexMap::Inverse& IndexMap::inverse() const {
  if (!lazy_) fail("the map has been moved from");
  const std::scoped_lock lock(lazy_->mutex);
  if (lazy_->inverse) return *lazy_->inverse;
  const ProfileScope scope("invert a map", *backend());
  const Pattern members = members_of(targets_, range_);
  return lazy_->inverse.emplace(Inverse{members, Segments(members)});
}

template <class T>
void gather(const LocalVector<T>& x, const IndexMap& map, LocalVector<T>& y) {
  const auto scope = prepare_move("gather", x, map.range(), map, y, map.size());
  for_each_element(*map.backend(), map.size(), GatherValues<T>{{}, x, map.targets(), y});
}

template <class T>
void scatter(const LocalVector<T>& x, const IndexMap& map, LocalVector<T>& y) {
  require_distinct(map, "scatter");
  const auto scope = prepare_move("scatter", x, map.size(), map, y, map.range(), true);
  for_each_element(*map.backend(), map.size(), ScatterValues<T>{{}, x, map.targets(), y});
}

// Scattered reads cost less than scattered writes.
template <class T>
void permute(const LocalVector<T>& x, const IndexMap& map, LocalVector<T>& y) {
  require_permutation(map);
  const auto scope = prepare_move("permute", x, map.size(), map, y, map.size());
  for_each_element(*map.backend(), map.size(), GatherValues<T>{{}, x, map.inverse().members.columns, y});
}

template <class T>
void permute_back(const LocalVector<T>& x, const IndexMap& map, LocalVector<T>& y) {
  require_permutation(map);
  gather(x, map, y);
}

template <class T>
void restrict_by(const LocalVector<T>& fine, const IndexMap& map, LocalVector<T>& coarse) {
  const auto& [members, segments] = map.inverse();
  const auto scope = prepare_move("restrict_by", fine, map.size(), map, coarse, map.range());
  if (!map.backend()->is_host() && members.longest_row <= SumFewMembers<T>::longest_row)
    return map.backend()->run(map.range(),
                              SumFewMembers<T>{members.offsets.narrow(), members.columns, fine, coarse});
  map.backend()->run(map.range(), SumMembers<T>{segments.view(), members.columns, fine, coarse});
}

#define INSTANTIATE(T)                                                                 \
  template void gather(const LocalVector<T>&, const IndexMap&, LocalVector<T>&);       \
  template void scatter(const LocalVector<T>&, const IndexMap&, LocalVector<T>&);      \
  template void permute(const LocalVector<T>&, const IndexMap&, LocalVector<T>&);      \
  template void permute_back(const LocalVector<T>&, const IndexMap&, LocalVector<T>&); \
  template void restrict_by(const LocalVector<T>&, const IndexMap&, LocalVector<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
