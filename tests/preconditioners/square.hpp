// Small dense matrices, in which a preconditioner's definition can be written down as its paper has it.
#pragma once

#include "../solvers/system.hpp"
#include "../support/models.hpp"

namespace krylith::testing {

struct Square {
  explicit Square(Index n) : n(n), values(Count{n} * n) {}
  Square(const Triplets& a) : n(a.rows), values(dense(a)) {}
  /// The matrix of an operator.
  template <class T>
  Square(const Operator<T>& m) : Square(m.rows()) {
    LocalVector<T> columns;
    m.apply(vector_of<T>(identity(n).values, n), columns);
    values = numbers_of(columns);
    *this = map([&](Index i, Index j, Number) { return (*this)(j, i); });
  }
  static Square identity(Index n) {
    return Square(n).map([](Index i, Index j, Number) { return i == j; });
  }

  Number& operator()(Index i, Index j) { return values[Count{i} * n + j]; }
  Number operator()(Index i, Index j) const { return values[Count{i} * n + j]; }

  [[nodiscard]] Square map(const std::function<Number(Index, Index, Number)>& entry) const {
    Square result(n);
    for (Index k = 0; k < n * n; ++k) result.values[k] = entry(k / n, k % n, values[k]);
    return result;
  }
  [[nodiscard]] Square where(const std::function<bool(Index, Index)>& keep) const {
    return map([&](Index i, Index j, Number value) { return keep(i, j) ? value : 0; });
  }
  [[nodiscard]] Square adjoint() const {
    return map([&](Index i, Index j, Number) { return std::conj((*this)(j, i)); });
  }
  Square operator+(const Square& b) const {
    return map([&](Index i, Index j, Number value) { return value + b(i, j); });
  }
  Square operator*(double factor) const {
    return map([&](Index, Index, Number value) { return value * factor; });
  }
  Square operator*(const Square& b) const {
    return map([&](Index i, Index j, Number) {
      Number sum = 0;
      for (Index k = 0; k < n; ++k) sum += (*this)(i, k) * b(k, j);
      return sum;
    });
  }
  /// By Gauss-Jordan elimination with pivoting.
  [[nodiscard]] Square inverse() const {
    Square a = *this, x = identity(n);
    for (Index k = 0; k < n; ++k) {
      Index p = k;
      for (Index i = k; i < n; ++i) p = std::abs(a(i, k)) > std::abs(a(p, k)) ? i : p;
      for (Index j = 0; j < n; ++j) std::swap(a(k, j), a(p, j)), std::swap(x(k, j), x(p, j));
      for (Index i = 0; i < n; ++i) {
        const Number factor = a(i, k) / a(k, k);
        for (Index j = 0; j < n && i != k; ++j) a(i, j) -= factor * a(k, j), x(i, j) -= factor * x(k, j);
      }
    }
    return x.map([&](Index i, Index, Number value) { return value / a(i, i); });
  }

  Index n;
  Numbers values;
};

inline double distance(const Square& a, const Square& truth) {
  return relative_error(a.values, truth.values);
}

template <class T>
inline constexpr double rounding = 300 * epsilon<T>;

template <class T>
Triplets general(Grid grid) {
  return Random(is_complex<T>).solvable(grid, Coefficients::general);
}

template <class T>
Triplets hermitian(Grid grid) {
  return Random(is_complex<T>).solvable(grid, Coefficients::hermitian);
}

/// How far M A is from the identity, on a random vector.
template <class T>
double inversion_error(const Triplets& a, const Operator<T>& m) {
  const Numbers truth = Random(is_complex<T>).numbers(a.rows);
  LocalVector<T> x;
  m.apply(vector_of<T>(multiply(a, truth).values), x);
  return relative_error(numbers_of(x), truth);
}

template <class T>
InverseFactory<T> exactly() {
  return [](const LocalMatrix<T>& part) { return std::make_shared<Direct<T>>(part); };
}

}  // namespace krylith::testing
