#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"

#include <mutex>

#include "krylith/base/operands.hpp"

namespace krylith {

template <class T>
struct MatrixPreconditioner<T>::State {
  SetUp set_up;
  std::mutex mutex;
  Prepared<T> prepared;
};

template <class T>
MatrixPreconditioner<T>::MatrixPreconditioner(std::string name, const LocalMatrix<T>& a, SetUp set_up)
    : name_(std::move(name)), a_(a.share_matrix()), state_(std::make_shared<State>()) {
  require_square(name_, a);
  state_->set_up = std::move(set_up);
}

template <class T>
Prepared<T> MatrixPreconditioner<T>::prepare(Count /*products*/) const {
  const std::scoped_lock lock(state_->mutex);
  if (state_->prepared.version != a_->version()) {
    require_square(name_, *a_);
    static_cast<void>(a_->survey());  // It refuses an entry that is not finite.
    state_->prepared = {};
    state_->prepared = state_->set_up(*a_);
    state_->prepared.version = a_->version();
  }
  return state_->prepared;
}

#define INSTANTIATE(T) template class MatrixPreconditioner<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
