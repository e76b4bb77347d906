// What comes before and after LAPACK's factorizations.
#pragma once

#include "krylith/kernels/dense/pivots.hpp"
#include "krylith/kernels/dense/sums.hpp"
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
