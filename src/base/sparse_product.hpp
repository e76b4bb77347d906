// Products and transposes of sparse matrices, where they live. Sparse results are CSR with sorted rows.
// The classes find a result's pattern once, and then compute it for any values on the same patterns.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith {

/// A B
template <class T>
class SparseProduct {
 public:
  SparseProduct(const LocalMatrix<T>& a, const LocalMatrix<T>& b);
  /// Throws InvalidArgument if a pattern is not the one that the constructor saw.
  [[nodiscard]] LocalMatrix<T> operator()(const LocalMatrix<T>& a, const LocalMatrix<T>& b) const;

 private:
  struct Patterns;
  std::shared_ptr<const Patterns> patterns_;
};

/// A^T or A^H
template <class T>
class Transposition {
 public:
  explicit Transposition(const LocalMatrix<T>& a);
  [[nodiscard]] LocalMatrix<T> operator()(const LocalMatrix<T>& a, Transpose op = Transpose::plain) const;

 private:
  struct Patterns;
  std::shared_ptr<const Patterns> patterns_;
};

/// P^H A P
template <class T>
class GalerkinProduct {
 public:
  GalerkinProduct(const LocalMatrix<T>& a, const LocalMatrix<T>& p);
  [[nodiscard]] LocalMatrix<T> operator()(const LocalMatrix<T>& a, const LocalMatrix<T>& p) const;

 private:
  struct Patterns;
  std::shared_ptr<const Patterns> patterns_;
};

/// DENSE, in the order of A, if both are.
template <class T>
LocalMatrix<T> multiply(const LocalMatrix<T>& a, const LocalMatrix<T>& b);

template <class T>
[[nodiscard]] LocalMatrix<T> operator*(const LocalMatrix<T>& a, const LocalMatrix<T>& b) {
  return multiply(a, b);
}

/// DENSE, in the same order, if A is.
template <class T>
LocalMatrix<T> transpose(const LocalMatrix<T>& a, Transpose op = Transpose::plain);

template <class T>
LocalMatrix<T> galerkin_product(const LocalMatrix<T>& a, const LocalMatrix<T>& p) {
  return GalerkinProduct<T>(a, p)(a, p);
}

}  // namespace krylith
