// A caller's function as an operator: a matrix that is never formed, or a preconditioner of one's own.
#pragma once

#include "krylith/base/operator.hpp"

namespace krylith {

template <class T>
struct FunctionOptions {
  BackendPtr backend = host_backend();  ///< Where the function expects its vectors
  bool varies = false;                  ///< The function is not one fixed linear map
  Array<Real<T>> row_weights;           ///< One over the largest entry of each row, for the convergence test
};

template <class T>
class FunctionOperator : public Operator<T> {
 public:
  /// Overwrites y with A x, one vector at a time. Both have their size already. It may throw.
  using Function = std::function<void(const LocalVector<T>& x, LocalVector<T>& y)>;

  FunctionOperator(Index rows, Index cols, Function function, FunctionOptions<T> options = {});

  [[nodiscard]] Index rows() const override { return rows_; }
  [[nodiscard]] Index cols() const override { return cols_; }
  [[nodiscard]] BackendPtr backend() const override { return options_.backend; }

  [[nodiscard]] std::string name() const override { return "function"; }
  [[nodiscard]] std::shared_ptr<const Operator<T>> share() const override {
    return std::make_shared<FunctionOperator>(*this);
  }
  Prepared<T> prepare(Count /*products*/) const override { return {.varies = options_.varies}; }
  void multiply(const T* x, const kernels::Epilogue<T>& out) const override;
  [[nodiscard]] Array<Real<T>> row_weights() const override { return options_.row_weights; }

 private:
  Index rows_, cols_;
  std::shared_ptr<Function> function_;
  FunctionOptions<T> options_;
};

}  // namespace krylith
