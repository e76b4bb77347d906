// Blocked factorizations of a DENSE matrix, where it lives. A constructor leaves A as it is, waits for the
// backend, and throws a PivotError if A has no such factors. The factors that they give out are stored by
// rows.
#pragma once

#include "krylith/base/dense/batched.hpp"

namespace krylith {

/// A = L L^H. Only A's lower triangle is read.
template <class T>
class DenseCholesky final : public Factored<T> {
 public:
  explicit DenseCholesky(const LocalMatrix<T>& a);

  [[nodiscard]] LocalMatrix<T> lower() const;
  [[nodiscard]] std::shared_ptr<const Operator<T>> share() const override;
  void substitute(const T* b, T* x, Index vectors) const override;

 private:
  std::shared_ptr<const BatchedFactors<T>> tiny_;
  Dense<T> factors_;
};

/// P A = L U, with partial pivoting.
template <class T>
class DenseLu final : public Factored<T> {
 public:
  explicit DenseLu(const LocalMatrix<T>& a);

  [[nodiscard]] LocalMatrix<T> lower() const;
  [[nodiscard]] LocalMatrix<T> upper() const;
  /// Row i of P A is row permutation[i] of A.
  [[nodiscard]] Array<Index> permutation() const { return permutation_.clone(this->backend()); }
  /// In the order of A.
  [[nodiscard]] LocalMatrix<T> inverse() const;
  [[nodiscard]] std::shared_ptr<const Operator<T>> share() const override;
  void substitute(const T* b, T* x, Index vectors) const override;

 private:
  std::shared_ptr<const BatchedFactors<T>> tiny_;
  Dense<T> factors_;
  Array<Index> permutation_;
  Order order_;
};

/// A = Q R, by reflections, for an A that is square or tall. Q has the shape of A, and R is square.
template <class T>
class DenseQr final : public Factored<T> {
 public:
  explicit DenseQr(const LocalMatrix<T>& a);

  [[nodiscard]] LocalMatrix<T> q() const;
  [[nodiscard]] LocalMatrix<T> r() const;
  [[nodiscard]] std::shared_ptr<const Operator<T>> share() const override;
  void substitute(const T* b, T* x, Index vectors) const override;

 private:
  struct Factors;

  std::shared_ptr<const BatchedFactors<T>> tiny_;
  std::shared_ptr<Factors> factors_;
};

template <class T>
[[nodiscard]] LocalMatrix<T> inverse(const LocalMatrix<T>& a) {
  return DenseLu<T>(a).inverse();
}

}  // namespace krylith
