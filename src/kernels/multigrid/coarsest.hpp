// The dense inverse on the coarsest level, by Gauss-Jordan elimination of the n x 2n matrix [A I].
// An unknown with no pivot is set to zero, which solves a singular system if it is consistent.
#pragma once

#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

template <class T>
struct Elimination {
  Index n;
  Out<T> rows;
  Out<T> columns;       ///< Two copies of the column to be eliminated, used in turn
  Out<Index> pivot_of;  ///< For each row, the step at which it became the pivot, or n
  Out<Index> pivots;    ///< For each unknown, its pivot row, or -1
};

template <class T>
struct StartElimination {
  static constexpr int lanes = 32;
  using Scratch = NoScratch;
  CsrLayout<T> a;
  Elimination<T> e;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    Native<T>* row = e.rows + i * 2 * e.n;
    for (Index j = team.lane; j < 2 * e.n; j += team.size) row[j] = Real<T>(j == e.n + i);
    team.sync();
    for (Count k = a.offsets[i] + team.lane; k < a.offsets[i + 1]; k += team.size)
      row[a.columns[k]] = a.values[k];
    team.sync();
    if (team.lane == 0) e.columns[i] = row[0], e.pivot_of[i] = e.n;
  }
};

/// Clears column k in every row but the pivot's. The matrix has a unit diagonal, so sizes are absolute.
template <class T>
struct Eliminate {
  static constexpr int lanes = 32;
  static constexpr Real<T> good_pivot = 0.01, least_pivot = sizeof(Real<T>) == 4 ? 1e-4 : 1e-10;
  using Scratch = NoScratch;
  Elimination<T> e;
  Index k;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    const Native<T>* column = e.columns + k % 2 * e.n;
    const Index pivot = find_pivot(column);
    Native<T>* __restrict row = e.rows + i * 2 * e.n;
    if (pivot >= 0 && pivot != i) {
      const Native<T>* __restrict pivot_row = e.rows + Count{pivot} * 2 * e.n;
      const Native<T> factor = column[i] / column[pivot];
      KRYLITH_UNROLL(8)
      for (Index j = k + 1 + team.lane; j < 2 * e.n; j += team.size) row[j] -= factor * pivot_row[j];
    }
    if (team.lane != 0) return;
    e.columns[(k + 1) % 2 * e.n + i] = row[k + 1];
    if (i == 0) e.pivots[k] = pivot;
    if (i == pivot) publish(e.pivot_of[i], k);
  }

 private:
  KRYLITH_INLINE Index find_pivot(const Native<T>* column) const {
    const auto size = [&](Index i) { return peek(e.pivot_of[i]) >= k ? magnitude(column[i]) : 0; };
    if (size(k) >= good_pivot) return k;
    Index pivot = -1;
    Real<T> largest = least_pivot;
    for (Index i = 0; i < e.n; ++i) {
      if (size(i) > largest) pivot = i, largest = size(i);
    }
    return pivot;
  }
};

/// x = A^-1 b. The inverse keeps full precision, since its errors grow with the condition number.
template <class T, class P>
struct ApplyInverse {
  static constexpr int lanes = 32;
  struct Scratch {
    Native<T> parts[lanes];
  };
  Elimination<T> e;
  In<P> b;
  Out<P> x;
  int width;  ///< The vectors in b and x, which are stored row by row

  KRYLITH_INLINE void operator()(auto team, Count place) const {
    const Index k = static_cast<Index>(place) / width, column = place - k * width;
    const Index pivot = e.pivots[k];
    const Native<T>* row = e.rows + Count{larger(pivot, 0)} * 2 * e.n;
    Native<T> sum{};
    KRYLITH_UNROLL(8)
    for (Index j = team.lane; j < e.n; j += team.size)
      sum += row[e.n + j] * static_cast<Native<T>>(b[j * width + column]);
    team.scratch.parts[team.lane] = sum;
    team.sync();
    if (team.lane != 0) return;
    for (int lane = 1; lane < team.size; ++lane) sum += team.scratch.parts[lane];
    x[place] = static_cast<Native<P>>(pivot < 0 ? Native<T>{} : sum / row[k]);
  }
};

}  // namespace krylith::kernels
