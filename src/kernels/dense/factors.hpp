// What comes before and after LAPACK's factorizations.
#pragma once

#include "krylith/kernels/dense/pivots.hpp"
#include "krylith/kernels/dense/small_matrix.hpp"
#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

template <class T>
struct MeasurePivots {
  static constexpr int lanes = 32;
  using Scratch = Sums<Real<T>, lanes>;
  Factorization kind;
  DenseLayout<T> factors;
  Out<Real<T>> noise;

  KRYLITH_INLINE void operator()(auto team, Count k) const {
    write_team_sum(team, noise_in_pivot<T>(kind, factors, k, team.lane, team.size), noise[k]);
  }
};

template <class T>
struct FindBadPivot {
  using Sum = FirstFault;
  Factorization kind;
  DenseLayout<T> a, factors;
  In<Real<T>> noise;  ///< Null for Cholesky
  In<Index> refused;  ///< The pivot at which LAPACK gave up, counted from 1; or null
  Sum* result;

  KRYLITH_INLINE void operator()(Count k, Sum& first) const {
    const bool is_sound = is_sound_pivot<T>(kind, factors(k, k), noise ? noise[k] : 0, a(k, k));
    if (!is_sound || (refused && refused[0] == k + 1)) first.note(k);
  }
};

/// Turns LAPACK's swaps into the row of A that became row i. Following each row back through the swaps is
/// more work than making them, but needs no order.
struct TraceSwaps {
  static constexpr Count grain = 64;
  In<Count> swaps;
  Out<Index> permutation;

  KRYLITH_INLINE void operator()(Count i) const {
    // A swap reaches only later rows, so after its own a row moves only when it is the partner.
    Count row = swaps[i];
    KRYLITH_UNROLL(16)
    for (Count k = i; k > 0; --k) {
      if (swaps[k - 1] == row) row = k;
    }
    permutation[i] = static_cast<Index>(row - 1);
  }
};

/// X = P B, over all entries. Both are stored by columns, and a null B is the identity.
template <class T>
struct PermuteRows {
  Count rows;
  In<Index> permutation;
  In<T> b;
  Out<T> x;

  KRYLITH_INLINE void operator()(Count entry) const {
    const Count j = entry / rows, i = permutation[entry % rows];
    x[entry] = b ? b[j * rows + i] : Native<T>(i == j ? 1 : 0);
  }
};

inline constexpr int tiny_rows = 32;

/// Q, by rows, from the reflectors of a tiny matrix. Launched over one index. The columns of Q are
/// independent, so each takes a lane: of a team on a GPU, and of the SIMD registers on a CPU.
template <class T>
struct FormTinyQ {
  using V = Native<T>;
  static constexpr int lanes = 256;
  static constexpr bool vectorizes = !is_complex<T>;
  struct Scratch {
    alignas(64) V q[tiny_rows][tiny_rows];
    V reflectors[tiny_rows * tiny_rows], taus[tiny_rows];
  };
  int rows, cols;
  In<T> reflectors, taus;
  Out<T> q;

  template <class Team>
  KRYLITH_INLINE void operator()(Team team, Count /*only*/) const {
    constexpr int each = Team::size == 1 ? tiny_rows : 1;
    Scratch& own = team.scratch;
    const int j = team.lane;
    for (int k = j; k < rows * cols; k += Team::size) own.reflectors[k] = reflectors[k];
    for (int k = j; k < cols; k += Team::size) own.taus[k] = taus[k];
    team.sync();
    if (j >= cols) return;
    for (int i = 0; i < rows; ++i) {
      for (int s = 0; s < each; ++s) own.q[i][j + s] = i == j + s ? 1 : 0;
    }
    for (int k = cols - 1; k >= 0; --k) {
      V sums[each];
      for (int s = 0; s < each; ++s) sums[s] = own.q[k][j + s];
      for (int i = k + 1; i < rows; ++i) {
        const V factor = conjugate(own.reflectors[k * rows + i]);
        KRYLITH_SIMD
        for (int s = 0; s < each; ++s) sums[s] += factor * own.q[i][j + s];
      }
      for (int s = 0; s < each; ++s) own.q[k][j + s] -= sums[s] = sums[s] * own.taus[k];
      for (int i = k + 1; i < rows; ++i) {
        const V factor = own.reflectors[k * rows + i];
        KRYLITH_SIMD
        for (int s = 0; s < each; ++s) own.q[i][j + s] -= factor * sums[s];
      }
    }
    for (int i = 0; i < rows; ++i) {
      for (int s = 0; s < smaller(each, cols); ++s) q[i * cols + j + s] = own.q[i][j + s];
    }
  }
};

enum class DensePart { lower, unit_lower, upper };

/// Z is square and stored by rows. It gets a triangle of A, and zeros.
template <class T>
struct CopyDensePart {
  DensePart part;
  DenseLayout<T> a;
  Out<T> z;

  KRYLITH_INLINE void operator()(Count entry) const {
    const Count i = entry / a.cols, j = entry % a.cols;
    if (i == j && part == DensePart::unit_lower) {
      z[entry] = 1;
    } else {
      z[entry] = (part == DensePart::upper ? i <= j : i >= j) ? a(i, j) : Native<T>{};
    }
  }
};

}  // namespace krylith::kernels
