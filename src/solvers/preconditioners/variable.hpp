// A preconditioner that differs from one iteration to the next.
#pragma once

#include "krylith/base/operator.hpp"

namespace krylith {

/// Applies each of several operators in turn, starting afresh with each solve. CG and GMRES turn flexible
/// for it. One thread at a time may use it.
template <class T>
class Variable : public Operator<T> {
 public:
  explicit Variable(const std::vector<const Operator<T>*>& turns);

  [[nodiscard]] Index rows() const override { return turns_.front()->rows(); }
  [[nodiscard]] Index cols() const override { return rows(); }
  [[nodiscard]] BackendPtr backend() const override { return turns_.front()->backend(); }
  [[nodiscard]] std::string name() const override { return "variable"; }
  [[nodiscard]] std::shared_ptr<const Operator<T>> share() const override {
    return std::make_shared<Variable>(*this);
  }
  Prepared<T> prepare(Count products) const override;
  void multiply(const T* x, const kernels::Epilogue<T>& out) const override;

 private:
  std::vector<std::shared_ptr<const Operator<T>>> turns_;
  std::shared_ptr<std::size_t> calls_ = std::make_shared<std::size_t>(0);
};

}  // namespace krylith
