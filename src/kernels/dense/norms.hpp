// The largest sum of magnitudes along a row, which is the infinity norm, and of the transpose the 1-norm.
#pragma once

#include "krylith/kernels/dense/sums.hpp"
#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

/// For short rows.
template <class T>
struct LargestRowSum {
  using Sum = Largest<std::uint64_t>;
  static constexpr Count grain = 256;
  DenseLayout<T> a;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& largest) const {
    double sum = 0;
    KRYLITH_UNROLL(16)
    for (Index j = 0; j < a.cols; ++j) sum += magnitude(a(i, j));
    largest += {rank_of(sum)};
  }
};

/// Makes long rows short: sums[piece * rows + i] is the sum over a piece of row i. A team adds up `depth`
/// runs of `width` neighbouring values, which follow each other in one row, or lie in as many columns.
template <class T>
struct SumRowPieces {
  static constexpr int lanes = 32, width = 256, depth = 32;
  static constexpr Count grain = 16;
  using Scratch = Sums<double, lanes>;
  Count rows;
  DenseLayout<T> a;
  Out<double> sums;

  [[nodiscard]] KRYLITH_INLINE bool by_rows() const { return a.column_stride == 1; }
  [[nodiscard]] KRYLITH_INLINE Count pieces() const {
    return divide_up(a.cols, by_rows() ? width * depth : depth);
  }
  [[nodiscard]] Count teams() const { return pieces() * (by_rows() ? rows : divide_up(rows, width)); }

  template <class Team>
  KRYLITH_INLINE void operator()(Team team, Count task) const {
    constexpr int each = width / Team::size;
    const Count strips = divide_up(rows, width);
    const Count piece = by_rows() ? task % pieces() : task / strips;
    const Count i = by_rows() ? task / pieces() : task % strips * width;
    const Count step = by_rows() ? width : 1, end = smaller<Count>((piece + 1) * depth * step, a.cols);
    double mine[each] = {};
    KRYLITH_UNROLL(2)
    for (Count j = piece * depth * step; j < end; j += step) {
      const Native<T>* run = a.values + i * a.row_stride + j * a.column_stride;
      const int count = smaller<Count>(by_rows() ? end - j : rows - i, width);
      if (count == width) {
        for (int k = 0; k < each; ++k) mine[k] += magnitude(run[k * Team::size + team.lane]);
      } else {
        const int mine_count = Team::size == 1 ? count : each;
        for (int k = 0; k < mine_count; ++k) {
          if (const int place = k * Team::size + team.lane; place < count) mine[k] += magnitude(run[place]);
        }
      }
    }
    double* to = sums + piece * rows + i;
    if (by_rows()) return write_team_sum(team, add_by_halves(mine), *to);
    for (int k = 0; k < each; ++k) {
      if (const int place = k * Team::size + team.lane; i + place < rows) to[place] = mine[k];
    }
  }
};

}  // namespace krylith::kernels
