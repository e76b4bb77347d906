// Factorizations of many small dense matrices at once, where they live. They solve with the block-diagonal
// matrix that the batch makes: a vector holds the parts of all the matrices, one after another. A constructor
// leaves the batch as it is, waits for the backend, and throws a PivotError for the first matrix that fails.
#pragma once

#include "krylith/base/dense/factored.hpp"

namespace krylith {

inline constexpr Index max_batched_size = 64;

/// Matrices of one shape, one after another, without gaps.
template <class T>
struct Batch {
  Index count = 0, rows = 0, cols = 0;
  Array<T> values;
  Order order = Order::row_major;

  /// In the same memory. The index is not checked.
  [[nodiscard]] Dense<T> operator[](Index index) const {
    const Count entries = Count{rows} * cols;
    return {rows, cols, values.slice(index * entries, entries), order};
  }
};

template <class T>
class BatchedFactors : public Factored<T> {
 public:
  /// Packed as LAPACK packs them, by columns. Cholesky's also have L^H above the diagonal.
  [[nodiscard]] const Batch<T>& factors() const { return factors_; }
  /// In the order of the batch. Those of tall matrices are their pseudo-inverses.
  [[nodiscard]] Batch<T> inverse() const;
  [[nodiscard]] std::shared_ptr<const Operator<T>> share() const override;
  void substitute(const T* b, T* x, Index vectors) const override;

 protected:
  BatchedFactors(kernels::Factorization kind, const Batch<T>& batch);

  Array<Index> permutations_;
  Array<T> taus_;

 private:
  Batch<T> factors_;
  Order order_;
};

/// Only the lower triangles are read.
template <class T>
struct BatchedCholesky final : BatchedFactors<T> {
  explicit BatchedCholesky(const Batch<T>& batch);
};

template <class T>
struct BatchedLu final : BatchedFactors<T> {
  explicit BatchedLu(const Batch<T>& batch);

  /// Row i of matrix k's P A is row permutations[k * rows + i] of its A.
  [[nodiscard]] const Array<Index>& permutations() const { return this->permutations_; }
};

/// For matrices that are square or tall.
template <class T>
struct BatchedQr final : BatchedFactors<T> {
  explicit BatchedQr(const Batch<T>& batch);

  /// The scalar of each reflector, `cols` for each matrix.
  [[nodiscard]] const Array<T>& taus() const { return this->taus_; }
};

template <class T>
[[nodiscard]] Batch<T> inverse(const Batch<T>& batch) {
  return BatchedLu<T>(batch).inverse();
}

}  // namespace krylith
