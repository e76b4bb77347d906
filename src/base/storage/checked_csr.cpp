#include "krylith/base/storage/checked_csr.hpp"

#include <algorithm>

#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// Sorts entries into rows with these offsets, and sums repeats. See PlaceKeys for `rows` and `unplaced`.
template <class T>
Csr<T> sort_entries(const Csr<T>& a, const Array<Index>& rows = {}, const Array<Index>& unplaced = {}) {
  const BackendPtr& backend = a.values.backend();
  const Count entries = a.values.size();
  if (entries >> EntryKey::position_bits != 0)
    fail("{} entries are too many to sort; at most 2^33 can be", entries);
  const Csr<T> sorted{a.rows,
                      a.cols,
                      a.row_offsets.map([&](const auto& offsets) { return offsets.clone(backend); }),
                      {entries, backend},
                      {entries, backend}};
  {
    const Array<std::uint64_t> keys(entries, backend);
    backend->run(entries, PlaceKeys{rows, a.columns, view(a.row_offsets), unplaced, keys});
    backend->sort_segments(keys.data(), entries, view(a.row_offsets), a.rows);
    backend->run(entries, GatherByKey<T>{keys, a.values, sorted.columns, sorted.values});
  }
  const CheckedCsr<T> checked(sorted);
  return checked.sorted ? sorted
                        : extract_csr(MergedLayout<T>{checked.layout()}, a.rows, a.cols, entries, backend);
}

template <class T>
Csr<T> compress(const Coo<T>& a) {
  const BackendPtr& backend = a.values.backend();
  const Count entries = a.values.size();
  require_size("row_indices", a.row_indices.size(), entries);
  require_size("columns", a.columns.size(), entries);
  if (check_indices("row_indices", a.row_indices, a.rows).falls == 0) {
    const OffsetArray offsets = make_offsets(a.rows, entries, backend);
    backend->run(entries + 1, OffsetsOfSortedRows{a.row_indices, entries, a.rows, view(offsets)});
    return {a.rows, a.cols, offsets, a.columns, a.values};
  }
  check_indices("columns", a.columns, a.cols);
  const Array<Index> lengths = zeros<Index>(a.rows, backend);
  backend->run(entries, CountOccurrences{a.row_indices, lengths});
  return sort_entries<T>({a.rows, a.cols, scan(lengths, entries).offsets, a.columns, a.values}, a.row_indices,
                         lengths);
}

}  // namespace

template <class T>
CheckedCsr<T>::CheckedCsr(const Csr<T>& a)
    : Pattern(a.rows, a.cols, a.row_offsets, a.columns), values(a.values) {
  require_size("values", values.size(), entries());
}

template <class T>
CheckedCsr<T>::CheckedCsr(const Coo<T>& a) : CheckedCsr(compress(a)) {}

template <class T>
CheckedCsr<T> CheckedCsr<T>::canonical() const {
  return sorted ? *this : CheckedCsr(sort_entries(arrays()));
}

template <class T>
Array<T> CheckedCsr<T>::diagonal() const {
  Array<T> result(std::min(rows, cols), backend());
  backend()->run(result.size(), ExtractDiagonal<T>{layout(), result});
  return result;
}

#define INSTANTIATE(T) template struct CheckedCsr<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
