// Solves with the factors of many small matrices. Traffic: the factors once, however many vectors there are.
#pragma once

#include <algorithm>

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
    if constexpr (Team::size == 1 && !is_complex<T>) {
      if (!sides.b && factors.kind != Factorization::qr) return invert(a, index);
    }
    // Each step of a substitution waits for the one before, so several vectors take little longer than one.
    constexpr int together = 4;
    Index first = 0;
    if constexpr (!is_complex<T>) {
      for (; first + together <= sides.vectors; first += together) solve<together>(a, index, first);
    }
    for (; first < sides.vectors; ++first) solve<1>(a, index, first);
  }

 private:
  /// For a CPU, which keeps part of a row in registers while it takes the other rows from it.
  template <class Matrix>
  KRYLITH_INLINE void invert(const Matrix& a, Count index) const {
    constexpr int width = std::min(Size, 32);
    const bool is_lu = factors.kind == Factorization::lu;
    alignas(64) V x[Size][width];
    const auto finish_row = [&](int i, int from, int to, int step, V scale) __attribute__((always_inline)) {
      V row[width];
      for (int v = 0; v < width; ++v) row[v] = x[i][v];
      for (int k = from; k != to; k += step) {
        const V factor = a(i, k);
        KRYLITH_SIMD
        for (int v = 0; v < width; ++v) row[v] -= factor * x[k][v];
      }
      for (int v = 0; v < width; ++v) x[i][v] = row[v] * scale;
    };
    for (int first = 0; first < a.cols; first += width) {
      const int count = smaller(width, a.cols - first);
      memset(x, 0, a.cols * sizeof x[0]);
      for (int v = 0; v < count; ++v) x[first + v][v] = 1;
      for (int i = first; i < a.cols; ++i) finish_row(i, first, i, 1, is_lu ? 1 : a(i, i));
      for (int i = a.cols - 1; i >= 0; --i) finish_row(i, a.cols - 1, i, -1, a(i, i));
      for (int v = 0; v < count; ++v) {
        const int j = is_lu ? factors.permutations[index * a.cols + first + v] : first + v;
        V* to = sides.x + index * sides.x_matrix_step + j * sides.x_vector_step;
        for (int i = 0; i < a.cols; ++i) to[i * sides.x_row_step] = x[i][v];
      }
    }
  }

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
