// Sparse matrices of dense blocks, whose values lie as those of the same matrix in scalar CSR do. A CSR
// matrix with full blocks can therefore be seen as one without a copy.
#pragma once

#include "krylith/kernels/block_pattern.hpp"
#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

template <class T>
struct BlockRow {
  Count begin;
  Index length;
  int width;
  const Index* columns;
  Native<T>* values;

  /// Entry (r, c) of the row's k-th block.
  KRYLITH_INLINE Native<T>& operator()(Count k, int r = 0, int c = 0) const {
    return values[(r * Count{length} + k) * width + c];
  }
  /// The place of a column that the row has.
  KRYLITH_INLINE Index find(Index column) const {
    Index k = 0;
    for (Index left = length; left > 1; left -= left / 2) k += columns[k + left / 2] <= column ? left / 2 : 0;
    return k;
  }
};

template <class T>
struct BlocksLayout : CsrPattern {
  int height, width;
  Out<T> values;

  KRYLITH_INLINE BlockRow<T> row(Count i) const {
    const Count begin = offsets[i];
    return {begin, static_cast<Index>(offsets[i + 1] - begin), width, columns + begin,
            values + begin * height * width};
  }
};

/// Copies each scalar row into zeroed blocks.
template <class T>
struct ScatterToBlocks {
  static constexpr int lanes = 16;
  using Scratch = NoScratch;
  CsrLayout<T> a;
  BlocksLayout<T> blocks;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    const int size = blocks.height;
    const BlockRow<T> row = blocks.row(static_cast<Index>(i) / size);
    for (Count k = a.offsets[i] + team.lane, end = a.offsets[i + 1]; k < end; k += team.size) {
      const Index column = a.columns[k];
      row(row.find(column / size), static_cast<Index>(i) % size, column % size) = a.values[k];
    }
  }
};

template <class T>
struct FillBcsr {
  static constexpr int lanes = 32;
  using Scratch = NoScratch;
  BlocksLayout<T> blocks;
  Out<T> values;

  KRYLITH_INLINE void operator()(auto team, Count block_row) const {
    const BlockRow<T> row = blocks.row(block_row);
    const int size = blocks.height;
    for (Count part = team.lane; part < Count{row.length} * size; part += team.size) {
      // Each lane takes one column of one block.
      const Index k = static_cast<Index>(part) / size, c = part - k * size;
      for (int r = 0; r < size; ++r) values[((row.begin + k) * size + r) * size + c] = row(k, r, c);
    }
  }
};

}  // namespace krylith::kernels
