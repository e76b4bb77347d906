#include "krylith/base/storage/blocks.hpp"

#include <algorithm>
#include <bit>

#include "krylith/kernels/spgemm.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// Rows that one kernel takes on: short unions, long ones, or those of any length.
struct Tier {
  int kernel;
  Array<Index> rows;  ///< Empty for all
  Count count;

  void run(RowUnions unions, Backend& backend) const {
    unions.rows = rows;

    if (kernel == 0) return backend.run(count, UniteShort{unions});
    if (kernel == 1) return backend.run(count, UniteLong{unions});
    backend.run(count, UniteInBitmap{unions});
  }
};

/// Finds the lengths of the unions. Each tier hands the rows that it cannot hold to the next.
std::vector<Tier> count_unions(RowUnions& unions, const Pattern& a, const Pattern& b,
                               const Array<Index>& rows, Count count) {
  const BackendPtr& backend = a.backend();
  unions.a = a.view(), unions.b = b.view(), unions.cols = b.cols, unions.longest_in_b = b.longest_row;
  const double terms = a.mean_row_length() * b.mean_row_length();
  std::vector<Tier> tiers = {{terms < 100 && a.rows > 1 << 16 ? 0 : terms < 8192 ? 1 : 2, rows, count}};
  while (true) {
    const Tier& tier = tiers.back();
    const Array<Index> deferred(tier.count + 1, backend);
    fill(deferred.slice(0, 1));
    unions.deferred = deferred;
    tier.run(unions, *backend);
    const Index left = tier.kernel == 2 ? 0 : deferred.get(0);
    if (left == 0) return tiers;
    tiers.push_back({tier.kernel + 1, deferred.slice(1, left), left});
  }
}

std::pair<Pattern, Array<std::uint64_t>> transpose(const Pattern& a) {
  const BackendPtr& backend = a.backend();
  if (a.entries() >> EntryKey::position_bits != 0)
    fail("{} entries are too many to transpose; at most 2^33 can be", a.entries());
  const Array<Index> lengths = zeros<Index>(a.cols, backend);
  backend->run(a.entries(), CountOccurrences{a.columns, lengths});
  const OffsetArray offsets = make_offsets(a.cols, a.entries(), backend);
  backend->scan(lengths.data(), a.cols, view(offsets));
  const Array<std::uint64_t> keys(a.entries(), backend);
  const Array<Index> columns = a.row_of_each_entry();
  backend->run(a.entries(), PlaceKeys{a.columns, columns, view(offsets), lengths, keys});
  backend->sort_segments(keys.data(), a.entries(), view(offsets), a.cols);
  backend->run(a.entries(), KeyColumns{keys, columns});
  return {Pattern::trusted(a.cols, a.rows, offsets, columns), keys};
}

}  // namespace

Pattern product_pattern(const Pattern& a, const Pattern& b, const Mask& mask) {
  const BackendPtr& backend = a.backend();
  const Array<Index> lengths(a.rows, backend);
  // Room for a typical row, in about the memory that the product's values will take next.
  const Index draft_width =
      std::min<Count>(UniteLong::capacity, 5 * (a.entries() + b.entries()) / 4 / std::max(a.rows, 1) + 4);
  const Array<Index> drafts(Count{draft_width} * a.rows, backend);
  RowUnions unions{.mask = mask, .lengths = lengths, .drafts = drafts, .draft_width = draft_width};
  const std::vector<Tier> tiers = count_unions(unions, a, b, {}, a.rows);
  const auto [offsets, entries] =
      scan(lengths, std::min(0x1p62, static_cast<double>(a.entries()) * b.longest_row));
  const Array<Index> columns(entries, backend);
  unions.offsets = view(offsets), unions.columns = columns;
  const int lanes = std::bit_floor<unsigned>(std::clamp<Count>(entries / 4 / std::max(a.rows, 1), 1, 32));
  backend->run(a.rows, CopyDrafts{lanes, unions});
  for (const Tier& tier : tiers) {
    if (entries > 0) tier.run(unions, *backend);
  }
  return Pattern::trusted(a.rows, b.cols, offsets, columns);
}

double estimate_product_entries(const Pattern& a, const Pattern& b) {
  const BackendPtr& backend = a.backend();
  const Array<Index> sample(std::min(a.rows, 256), backend), lengths = zeros<Index>(a.rows, backend);
  backend->run(sample.size(), SampleRows{sample.size(), a.rows, sample});
  RowUnions unions{.lengths = lengths};
  count_unions(unions, a, b, sample, sample.size());
  return static_cast<double>(scan(lengths, sample.size() * b.cols).total) * a.rows /
         std::max<Count>(sample.size(), 1);
}

TransposedPattern::TransposedPattern(const Pattern& a) : TransposedPattern(transpose(a)) {}

Pattern expand_blocks(const Pattern& blocks, int height, int width) {
  if (height * width == 1) return blocks;
  const BackendPtr& backend = blocks.backend();
  const Index rows = blocks.rows * height;
  const Array<Index> columns(blocks.entries() * height * width, backend);
  const OffsetArray offsets = rows == 0 ? blocks.offsets : make_offsets(rows, columns.size(), backend);
  backend->run(rows, ExpandBlocks{blocks.view(), height, width, view(offsets), columns});
  return Pattern::trusted(rows, blocks.cols * width, offsets, columns);
}

bool same_pattern(const Pattern& a, const Pattern& b) {
  if (a.rows != b.rows || a.cols != b.cols || a.entries() != b.entries() ||
      !same_place(*a.backend(), *b.backend()))
    return false;
  if (a.columns.data() == b.columns.data() && a.view().offsets.pointer == b.view().offsets.pointer)
    return true;
  return reduce(a.backend(), std::max<Count>(a.rows, a.entries()),
                CountDifferences{a.view(), b.view(), a.entries()}) == 0;
}

template <class T>
Blocks<T>::Blocks(const CheckedCsr<T>& a, const Pattern& pattern, int size)
    : Blocks(pattern, size, size, a.values) {
  if (entries() * size * size == a.entries()) return;
  values = zeros<T>(entries() * size * size, backend());
  backend()->run(a.rows, ScatterToBlocks<T>{a.layout(), layout()});
}

template <class T>
Blocks<T> Blocks<T>::times(const Blocks& b, const Pattern& product, const Mask& mask) const {
  Blocks c(product, height, b.width);
  if (height * width * b.width > 1) {
    backend()->run(rows, MultiplyBlocks<T, 32>{layout(), mask, b.layout(), c.layout(), b.cols});
  } else if (b.mean_row_length() <= 6 && product.mean_row_length() <= 32 && rows > 1 << 12) {
    backend()->run(rows, MultiplyBlocks<T, 4>{layout(), mask, b.layout(), c.layout(), b.cols});
  } else if (b.mean_row_length() <= 14 && product.mean_row_length() <= 64 && rows > 1 << 14) {
    backend()->run(rows, MultiplyBlocks<T, 8>{layout(), mask, b.layout(), c.layout(), b.cols});
  } else {
    backend()->run(rows, MultiplyBlocks<T, 16>{layout(), mask, b.layout(), c.layout(), b.cols});
  }
  return c;
}

template <class T>
Blocks<T> Blocks<T>::transposed(const TransposedPattern& transpose, bool conjugate) const {
  Blocks result(transpose, width, height);
  backend()->run(cols, TransposeBlocks<T>{transpose.lanes(height), layout(), transpose.sources, conjugate,
                                          result.layout()});
  return result;
}

#define INSTANTIATE(T) template struct Blocks<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
