// What the factorizations of one dense matrix, and of many small ones, have in common.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith {

namespace kernels {
enum class Factorization;
}

/// The inverse of A as an operator, so that it can also precondition. It holds its own factors, on A's
/// backend, and does not follow later changes to A. Copies share the factors.
template <class T>
class Factored : public Operator<T> {
 public:
  /// x = A^-1 b for each column of b, or for a tall A the x that minimises |b - A x|. An empty x is made.
  void solve(const LocalVector<T>& b, LocalVector<T>& x) const;
  [[nodiscard]] LocalVector<T> solve(const LocalVector<T>& b) const;

  [[nodiscard]] Index rows() const override { return unknowns_; }
  [[nodiscard]] Index cols() const override { return equations_; }
  [[nodiscard]] BackendPtr backend() const override { return backend_; }
  [[nodiscard]] std::string name() const override;
  Prepared<T> prepare(Count /*products*/) const override { return {}; }
  void multiply(const T* x, const kernels::Epilogue<T>& out) const override;
  /// solve() on backend memory, with no checks. B and X are not empty, and are stored by columns without
  /// gaps.
  virtual void substitute(const T* b, T* x, Index vectors) const = 0;

 protected:
  /// For `count` matrices of this shape, which must suit the factorization.
  Factored(kernels::Factorization kind, Index count, Index rows, Index cols, BackendPtr backend);

  [[nodiscard]] kernels::Factorization kind() const { return kind_; }
  /// Throws, naming the entry, if one that the factorization reads is not finite.
  void require_finite_entries(const Dense<T>& a, Index index = -1) const;
  /// Throws for a pivot that failed, naming its cause. `index` is A's place among several, or -1.
  [[noreturn]] void report(const Dense<T>& a, Index pivot, Index index = -1) const;

 private:
  void multiply_block(T alpha, const LocalVector<T>& x, bool add, LocalVector<T>& y) const override;

  kernels::Factorization kind_;
  Index equations_, unknowns_;
  BackendPtr backend_;
};

}  // namespace krylith
