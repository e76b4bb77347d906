// Factorizations of many small matrices: Cholesky column by column, LU by outer products, and QR by
// reflections. Traffic: each matrix is read once and written once.
#pragma once

#include "krylith/kernels/dense/pivots.hpp"
#include "krylith/kernels/dense/small_matrix.hpp"

namespace krylith::kernels {

/// Stored by columns and packed as LAPACK does it, except that Cholesky also has L^H above its diagonal.
template <class T>
struct BatchFactors {
  Factorization kind;
  int rows, cols;
  Out<T> values;
  Out<Index> permutations;  ///< Of LU: the row of each matrix that became row i
  Out<T> taus;              ///< Of QR
};

template <class T, int Size>
struct FactorBatch : SmallMatrixKernel<T, Size> {
  using V = Native<T>;
  using R = Real<T>;
  In<T> matrices;
  bool by_rows;
  BatchFactors<T> factors;
  Out<Index> bad_pivots;  ///< The first of each matrix, or -1

  template <class Team>
  KRYLITH_INLINE void operator()(Team team, Count index) const {
    const int rows = factors.rows, cols = factors.cols;
    const V* matrix = matrices + index * rows * cols;
    V* output = factors.values + index * rows * cols;
    const SmallMatrix<T, Size, Team> a{team, rows, cols, matrix + rows * cols, output};
    a.load(matrix, by_rows);
    if (factors.kind == Factorization::cholesky) cholesky(a);
    if (factors.kind == Factorization::lu) lu(a, factors.permutations + index * cols);
    if (factors.kind == Factorization::qr) qr(a, factors.taus + index * cols);
    a.store(output);

    Largest<int> from_end{};
    for (int k = team.lane; k < cols; k += team.size) {
      const V diagonal = matrix[k * ((by_rows ? cols : rows) + 1)];
      if (!is_sound_pivot<T>(factors.kind, a(k, k), noise_in_pivot<T>(factors.kind, a, k), diagonal))
        from_end += {cols - k};
    }
    from_end = a.over_lanes(from_end);
    if (team.lane == 0) bad_pivots[index] = from_end.value > 0 ? cols - from_end.value : -1;
  }

 private:
  /// Subtracts multiples of row k from the rows below it, to the right of column k.
  template <int First, class Matrix>
  KRYLITH_INLINE static void eliminate(const Matrix& a, int k, const typename Matrix::Column& multipliers) {
    if constexpr (Matrix::alone) {
      for (int j = k + 1; j < a.cols; ++j) {
        V *column = &a(0, j), above = column[k];
        KRYLITH_SIMD
        for (int s = First; s < a.slots; ++s) column[s] -= multipliers[s] * above;
      }
      return;
    }
    // A GPU waits for each load that follows a store, so it loads several columns first.
    constexpr int together = 4;
    for (int first = k + 1; first < a.cols; first += together) {
      typename Matrix::Column updated[together];
      for (int c = 0; c < together; ++c) {
        const int j = smaller(first + c, a.cols - 1);
        const V above = a(k, j);
        for (int s = 0; s < a.slots; ++s) {
          if (a.row(s) > k) updated[c][s] = a(a.row(s), j) - multipliers[s] * above;
        }
      }
      for (int c = 0; c < together; ++c) {
        for (int s = 0; s < a.slots; ++s) {
          if (a.row(s) > k && first + c < a.cols) a(a.row(s), first + c) = updated[c][s];
        }
      }
    }
    a.team.sync();
  }

  /// The rank of the largest entry from the diagonal down. Its low bits count the rows below that entry.
  template <class Matrix>
  KRYLITH_INLINE static std::uint64_t largest_in_column(const Matrix& a, int k) {
    std::uint64_t largest = 0;
    for (int s = a.alone ? k : 0; s < a.slots; ++s) {
      const std::uint64_t rank = (rank_of(rough_size(a(a.row(s), k))) | (Size - 1)) - a.row(s);
      largest = larger(largest, a.row(s) >= k ? rank : 0);
    }
    return a.over_lanes(Largest<std::uint64_t>{largest}).value;
  }

  template <int First = 0, class Matrix>
  KRYLITH_INLINE static void cholesky(const Matrix& a) {
    for (int j = First; j < smaller(First + a.stage, a.cols); ++j) {
      typename Matrix::Column x;
      KRYLITH_SIMD
      for (int s = First; s < a.slots; ++s) x[s] = a(a.row(s), j);
      R pivot = real_part(a(j, j));
      a.prefetch(j);
      int k = 0;
      // On a CPU, each update would wait for the one before.
      for (; Matrix::alone && !is_complex<T> && k + 4 <= j; k += 4) {
        const V f[] = {a(j, k), a(j, k + 1), a(j, k + 2), a(j, k + 3)};
        pivot -= real_part(f[0] * f[0] + f[1] * f[1] + f[2] * f[2] + f[3] * f[3]);
        KRYLITH_SIMD
        for (int s = First; s < a.slots; ++s)
          x[s] -= a(s, k) * f[0] + a(s, k + 1) * f[1] + a(s, k + 2) * f[2] + a(s, k + 3) * f[3];
      }
      KRYLITH_UNROLL(4)
      for (; k < j; ++k) {
        const V factor = conjugate(a(j, k));
        pivot -= squared_magnitude(factor);
        KRYLITH_SIMD
        for (int s = First; s < a.slots; ++s) x[s] -= a(a.row(s), k) * factor;
      }
      const R scale = 1 / std::sqrt(pivot);
      a.team.sync();
      KRYLITH_SIMD
      for (int s = First; s < a.slots; ++s) a(a.row(s), j) = x[s] * scale;
      a.team.sync();
    }
    if constexpr (First + Matrix::stage < Size) return cholesky<First + Matrix::stage>(a);
    // What stands above the diagonal has no meaning so far.
    for (int j = 0; j < a.cols; ++j) {
      for (int i = a.team.lane; i <= j; i += a.team.size)
        a(i, j) = i == j ? V(real_part(a(j, j))) : conjugate(a(j, i));
    }
    a.team.sync();
  }

  template <int First = 0, class Matrix>
  KRYLITH_INLINE static void lu_steps(const Matrix& a, int (&places)[Matrix::slots]) {
    for (int k = First; k < smaller(First + a.stage, a.cols); ++k) {
      a.prefetch(k);
      const int pivot = Size - 1 - static_cast<int>(largest_in_column(a, k) % Size);
      a.team.sync();
      for (int s = 0; s < a.slots && a.row(s) < a.cols; ++s) {
        const V moved = a(pivot, a.row(s));
        a(pivot, a.row(s)) = a(k, a.row(s));
        a(k, a.row(s)) = moved;
      }
      KRYLITH_SIMD
      for (int s = 0; s < a.slots; ++s)
        places[s] = places[s] == k ? pivot : places[s] == pivot ? k : places[s];
      a.team.sync();
      typename Matrix::Column l;
      a.take(k, k + 1, a.rows, V(1) / a(k, k), l);
      a.put(l, k, k + 1);
      eliminate<First>(a, k, l);
    }
    if constexpr (First + Matrix::stage < Size) lu_steps<First + Matrix::stage>(a, places);
  }

  template <class Matrix>
  KRYLITH_INLINE static void lu(const Matrix& a, Index* permutation) {
    int places[Matrix::slots];  // Where the rows that this lane started with are now
    for (int s = 0; s < a.slots; ++s) places[s] = a.row(s);
    lu_steps(a, places);
    for (int s = 0; s < a.slots; ++s) {
      if (places[s] < a.cols) permutation[places[s]] = a.row(s);
    }
  }

  template <class Matrix>
  KRYLITH_INLINE static void qr(const Matrix& a, V* taus) {
    for (int k = 0; k < a.cols; ++k) {
      const R scale = size_of_rank(largest_in_column(a, k));  // So that the squares stay in range
      typename Matrix::Column v;
      a.take(k, k, a.rows, 1 / scale, v);
      R squares[Matrix::slots];
      for (int s = 0; s < a.slots; ++s) squares[s] = squared_magnitude(v[s]);
      const V top = a(k, k);
      const R beta = -std::copysign(scale * std::sqrt(a.over_lanes(add_by_halves(squares))), real_part(top));
      const V tau = (V(beta) - top) / beta;
      a.take(k, k + 1, a.rows, V(1) / (top - V(beta)), v);
      a.team.sync();
      a.put(v, k, k + 1);
      if (a.team.lane == k % a.team.size) a(k, k) = beta, taus[k] = tau;
      a.take_reflector(k, v);
      for (int j = k + 1; j < a.cols; ++j) {
        if constexpr (Matrix::alone) {
          a.reflect(v, conjugate(tau), &a(0, j));
        } else {
          typename Matrix::Column x;
          for (int s = 0; s < a.slots; ++s) x[s] = a(a.row(s), j);
          a.reflect(v, conjugate(tau), x);
          a.put(x, j, 0);
        }
      }
      a.team.sync();
    }
  }
};

/// The first pivot that FactorBatch marked, counted through all matrices.
struct FindBadMatrix {
  using Sum = FirstFault;
  In<Index> bad_pivots;
  Count cols;
  Sum* result;

  KRYLITH_INLINE void operator()(Count index, Sum& first) const {
    if (bad_pivots[index] >= 0) first.note(index * cols + bad_pivots[index]);
  }
};

}  // namespace krylith::kernels
