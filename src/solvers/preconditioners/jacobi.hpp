// The Jacobi preconditioner.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith {

/// Divides by the diagonal of a square matrix; where that is zero, by the largest entry of the row.
template <class T>
class Jacobi : public Operator<T> {
 public:
  explicit Jacobi(const LocalMatrix<T>& a);

  [[nodiscard]] Index rows() const override { return a_->rows(); }
  [[nodiscard]] Index cols() const override { return rows(); }
  [[nodiscard]] BackendPtr backend() const override { return a_->backend(); }
  /// Whether the diagonal is all positive or all negative, as that of a definite matrix is.
  [[nodiscard]] bool has_one_sign() const;

  [[nodiscard]] std::string name() const override { return "jacobi"; }
  [[nodiscard]] std::shared_ptr<const Operator<T>> share() const override {
    return std::make_shared<Jacobi>(*this);
  }
  Prepared<T> prepare(Count products) const override;
  void multiply(const T* x, const kernels::Epilogue<T>& out) const override;

 private:
  struct Inverse;
  std::shared_ptr<const LocalMatrix<T>> a_;
  std::shared_ptr<Inverse> inverse_;
};

}  // namespace krylith
