#include "krylith/solvers/preconditioners/variable.hpp"

#include "krylith/base/operands.hpp"

namespace krylith {

template <class T>
Variable<T>::Variable(const std::vector<const Operator<T>*>& turns) {
  if (turns.empty()) fail("a variable preconditioner needs at least one operator");
  for (const Operator<T>* turn : turns) {
    if (turn == nullptr) fail("an operator of a variable preconditioner is null");
    turns_.push_back(turn->share());
  }
}

template <class T>
Prepared<T> Variable<T>::prepare(Count products) const {
  Prepared<T> whole{.varies = true};
  for (const auto& turn : turns_) {
    if (turn->rows() != rows() || turn->cols() != rows())
      fail("a variable preconditioner of {} rows has a {} x {} operator", rows(), turn->rows(), turn->cols());
    require_same_place(turn->name(), *turn->backend(), "the first operator", *backend());
    whole.version += turn->prepare(products).version;
  }
  *calls_ = 0;

  return whole;
}

template <class T>
void Variable<T>::multiply(const T* x, const kernels::Epilogue<T>& out) const {
  turns_[(*calls_)++ % turns_.size()]->multiply(x, out);
}

#define INSTANTIATE(T) template class Variable<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
