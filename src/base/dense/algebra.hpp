// Arithmetic on DENSE matrices, where they live. Operands may differ in their order of storage.
//
// An output C that is 0 x 0 is made, in the order of A. Any other keeps its arrays and must have the right
// shape. It may not overlap an operand, except that in add() it may be one.
#pragma once

#include "krylith/base/algebra/arithmetic.hpp"

namespace krylith {

template <class T>
struct ProductOptions {
  Transpose a = Transpose::none, b = Transpose::none;
  T alpha = 1, beta = 0;
};

/// C = alpha op(A) op(B) + beta C. Here and below, a matrix whose factor is zero is not read.
template <class T>
void multiply(const LocalMatrix<T>& a, const LocalMatrix<T>& b, LocalMatrix<T>& c,
              const ProductOptions<T>& options = {});

/// C = alpha A + beta B
template <class T>
void add(std::type_identity_t<T> alpha, const LocalMatrix<T>& a, std::type_identity_t<T> beta,
         const LocalMatrix<T>& b, LocalMatrix<T>& c);

/// C = op(A). With Transpose::none, that copies A into C's order.
template <class T>
void transpose(const LocalMatrix<T>& a, LocalMatrix<T>& c, Transpose op = Transpose::plain);

/// A copy in this order, without gaps.
template <class T>
[[nodiscard]] LocalMatrix<T> reordered(const LocalMatrix<T>& a, Order order);

/// x = row i, or column j. An empty x is made.
template <class T>
void extract_row(const LocalMatrix<T>& a, Index i, LocalVector<T>& x);
template <class T>
void extract_column(const LocalMatrix<T>& a, Index j, LocalVector<T>& x);

template <class T>
void replace_row(LocalMatrix<T>& a, Index i, const LocalVector<T>& x);
template <class T>
void replace_column(LocalMatrix<T>& a, Index j, const LocalVector<T>& x);

// The norms, sums and differences also take sparse matrices, except that a DENSE one cannot have one added in
// place.

/// The largest sum of magnitudes in a column. Each norm is NaN if an entry is.
template <class T>
[[nodiscard]] double one_norm(const LocalMatrix<T>& a);
/// The largest sum of magnitudes in a row.
template <class T>
[[nodiscard]] double infinity_norm(const LocalMatrix<T>& a);
/// The largest magnitude.
template <class T>
[[nodiscard]] double max_norm(const LocalMatrix<T>& a);

template <class T>
[[nodiscard]] LocalMatrix<T> operator+(const LocalMatrix<T>& a, const LocalMatrix<T>& b) {
  return add(1, a, 1, b);
}

template <class T>
[[nodiscard]] LocalMatrix<T> operator-(const LocalMatrix<T>& a, const LocalMatrix<T>& b) {
  return add(1, a, -1, b);
}

template <class T>
LocalMatrix<T>& operator+=(LocalMatrix<T>& a, const LocalMatrix<T>& b) {
  a.format() == Format::dense ? add(1, b, 1, a, a) : a.replace_entries(add(1, a, 1, b));
  return a;
}

template <class T>
LocalMatrix<T>& operator-=(LocalMatrix<T>& a, const LocalMatrix<T>& b) {
  a.format() == Format::dense ? add(-1, b, 1, a, a) : a.replace_entries(add(1, a, -1, b));
  return a;
}

// The multiples take any format, and keep it.

template <class T>
[[nodiscard]] LocalMatrix<T> operator*(std::type_identity_t<T> factor, const LocalMatrix<T>& a);

template <class T>
[[nodiscard]] LocalMatrix<T> operator*(const LocalMatrix<T>& a, std::type_identity_t<T> factor) {
  return factor * a;
}

template <class T>
[[nodiscard]] LocalMatrix<T> operator-(const LocalMatrix<T>& a) {
  return T(-1) * a;
}

template <class T>
LocalMatrix<T>& operator*=(LocalMatrix<T>& a, std::type_identity_t<T> factor) {
  a.scale(factor);
  return a;
}

}  // namespace krylith
