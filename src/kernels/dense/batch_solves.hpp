// Solves with the factors of many small matrices. Traffic: the factors once, however many vectors there are.
#pragma once

#include "krylith/kernels/dense/batch_factors.hpp"

namespace krylith::kernels {

/// The vectors of B and X hold the parts of all the matrices, one after another. A null B is the identity.
template <class T>
struct BatchSides {
  Index vectors;
  In<T> b;
  Count b_vector_step;
  Out<T> x;
  Count x_matrix_step, x_row_step, x_vector_step;
};

template <class T, int Size>
struct SolveBatch : SmallMatrixKernel<T, Size> {
  using V = Native<T>;
  BatchFactors<T> factors;
  BatchSides<T> sides;

  template <class Team>
  KRYLITH_INLINE void operator()(Team team, Count index) const {
    const SmallMatrix<T, Size, Team> a{team, factors.rows, factors.cols};
    a.load(factors.values + index * a.rows * a.cols, false);
    for (int k = team.lane; k < a.cols; k += team.size) a(k, k) = V(1) / a(k, k);
    team.sync();
    // Each step of a substitution waits for the one before, so several vectors take little longer than one.
    constexpr int together = 4;
    Index first = 0;
    if constexpr (!is_complex<T>) {
      for (; first + together <= sides.vectors; first += together) solve<together>(a, index, first);
    }
    for (; first < sides.vectors; ++first) solve<1>(a, index, first);
  }

 private:
  /// Takes multiples of x[k] from the rows from `begin` up to `end`.
  template <class Matrix, int Vectors>
  KRYLITH_INLINE static void eliminate(const Matrix& a, int k, int begin, int end, V factor,
                                       typename Matrix::Column (&x)[Vectors]) {
    typename Matrix::Column multipliers;
    a.take(k, begin, end, factor, multipliers);
    for (auto& column : x) {
      const V known = a.entry(column, k);
      for (int s = 0; s < a.slots; ++s) column[s] -= multipliers[s] * known;
    }
  }

  template <int Vectors, class Matrix>
  KRYLITH_INLINE void solve(const Matrix& a, Count index, Index first) const {
    const Factorization kind = factors.kind;
    typename Matrix::Column x[Vectors] = {};
    for (int s = 0; s < a.slots && a.row(s) < a.rows; ++s) {
      const int i = kind == Factorization::lu ? factors.permutations[index * a.rows + a.row(s)] : a.row(s);
      for (int v = 0; v < Vectors; ++v) {
        x[v][s] = sides.b ? sides.b[(first + v) * sides.b_vector_step + index * a.rows + i]
                          : V(i == first + v ? 1 : 0);
      }
    }
    if (kind == Factorization::qr) {
      for (int k = 0; k < a.cols; ++k) {
        typename Matrix::Column reflector;
        a.take_reflector(k, reflector);
        const V tau = conjugate(factors.taus[index * a.cols + k]);
        for (auto& column : x) a.reflect(reflector, tau, column);
      }
    } else {
      for (int k = 0; k < a.cols - 1; ++k)
        eliminate(a, k, k + 1, Size, kind == Factorization::lu ? V(1) : a(k, k), x);
    }
    for (int s = 0; kind == Factorization::cholesky && s < a.slots && a.row(s) < a.cols; ++s) {
      for (auto& column : x) column[s] = column[s] * a(a.row(s), a.row(s));
    }
    for (int k = a.cols - 1; k > 0; --k) eliminate(a, k, 0, k, a(k, k), x);
    for (int s = 0; s < a.slots && a.row(s) < a.cols; ++s) {
      V* to = sides.x + index * sides.x_matrix_step + a.row(s) * sides.x_row_step;
      for (int v = 0; v < Vectors; ++v)
        to[(first + v) * sides.x_vector_step] = x[v][s] * a(a.row(s), a.row(s));
    }
  }
};

}  // namespace krylith::kernels
