// What the preconditioners that are built from a matrix share.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith {

/// Makes an approximate inverse of a matrix that a preconditioner has derived from its own.
template <class T>
using InverseFactory = std::function<std::shared_ptr<const Operator<T>>(const LocalMatrix<T>& part)>;

/// It is set up on first use, and again after its matrix is edited or moved. Copies share one set-up,
/// and only one thread may apply it at a time.
template <class T>
class MatrixPreconditioner : public Operator<T> {
 public:
  /// The result's `faster` applies the preconditioner, and owns all that it needs.
  using SetUp = std::function<Prepared<T>(const LocalMatrix<T>&)>;

  MatrixPreconditioner(std::string name, const LocalMatrix<T>& a, SetUp set_up);

  [[nodiscard]] Index rows() const override { return a_->rows(); }
  [[nodiscard]] Index cols() const override { return rows(); }
  [[nodiscard]] BackendPtr backend() const override { return a_->backend(); }
  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::shared_ptr<const Operator<T>> share() const override {
    return std::make_shared<MatrixPreconditioner>(*this);
  }
  Prepared<T> prepare(Count products) const override;
  void multiply(const T* x, const kernels::Epilogue<T>& out) const override { prepare(1).faster(x, out); }

 protected:
  [[nodiscard]] const LocalMatrix<T>& matrix() const { return *a_; }

 private:
  struct State;

  std::string name_;
  std::shared_ptr<const LocalMatrix<T>> a_;
  std::shared_ptr<State> state_;
};

}  // namespace krylith
