// A row fold sums term(k) over the entries k of each compressed row, and hands the total to
// operator()(row, total, sum). Backends traverse the rows as suits them, however uneven they are.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

/// The first row that starts in a stretch of work, and that row's first entry.
struct Segment {
  Count entry;
  Count row;
};

/// Compressed rows, cut into segments of equal work: one unit an entry and row_cost units a row.
struct SegmentedRows {
  static constexpr int segment_work = 1792;

  Offsets offsets;
  const Segment* segments;  ///< count + 1 of them
  Count count;
  Count row_cost;
  void* pieces;  ///< Room for a total a segment. Null unless a row is too long for one team.

  KRYLITH_INLINE Count work_before(Count row) const { return offsets[row] + row * row_cost; }
};

template <class K>
KRYLITH_INLINE void fold_row(const K& kernel, Count row, typename K::Sum& sum) {
  decltype(kernel.term(0)) total{};
  for (Count k = kernel.rows.offsets[row], end = kernel.rows.offsets[row + 1]; k < end; ++k) {
    total += kernel.term(k);
  }
  kernel(row, total, sum);
}

}  // namespace krylith::kernels
