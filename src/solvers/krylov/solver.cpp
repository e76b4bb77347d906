#include "krylith/solvers/krylov/solver.hpp"

#include "krylith/base/operands.hpp"
#include "krylith/base/unfused.hpp"
#include "krylith/solvers/krylov/columns.hpp"
#include "krylith/solvers/krylov/driver.hpp"

namespace krylith {

template <class T>
KrylovSolver<T>::KrylovSolver(Method method, const Operator<T>& a, const Operator<T>* preconditioner,
                              IterationOptions options)
    : KrylovSolver(method, a, preconditioner, std::move(options), nullptr, nullptr) {}

template <class T>
KrylovSolver<T>::KrylovSolver(Method method, const Operator<T>& a, const Operator<T>* preconditioner,
                              IterationOptions options, const Operator<T>* adjoint,
                              const LocalVector<T>* deflation)
    : driver_(std::make_shared<KrylovDriver<T>>(
          method, a.share(), preconditioner ? preconditioner->share() : nullptr, std::move(options),
          MethodInputs<T>{adjoint ? adjoint->share() : nullptr,
                          deflation ? deflation->clone() : LocalVector<T>()})) {}

template <class T>
SolveResult KrylovSolver<T>::solve(const LocalVector<T>& b, LocalVector<T>& x) const {
  return solve_columns(*driver_->a, b, x, [&](const auto&... column) { return driver_->solve(column...); });
}

template <class T>
void KrylovSolver<T>::multiply(const T* x, const kernels::Epilogue<T>& out) const {
  const BackendPtr where = backend();
  multiply_unfused(where, rows(), out, [&](T* product) {
    const auto b = Array<T>::view(const_cast<T*>(x), cols(), where),
               solution = Array<T>::view(product, rows(), where);
    // An outer method that has run away must hear of it as a status, and not as an error.
    if (!std::isfinite(norm(b))) return fill<T>(solution, std::numeric_limits<Real<T>>::quiet_NaN());
    fill(solution);
    static_cast<void>(driver_->solve(b, solution, true));
  });
}

template <class T>
IterationOptions& KrylovSolver<T>::options() {
  return driver_->options;
}

template <class T>
Index KrylovSolver<T>::rows() const {
  return driver_->a->cols();
}

template <class T>
Index KrylovSolver<T>::cols() const {
  return driver_->a->rows();
}

template <class T>
BackendPtr KrylovSolver<T>::backend() const {
  return driver_->a->backend();
}

template <class T>
std::string KrylovSolver<T>::name() const {
  return driver_->name();
}

#define INSTANTIATE(T) template class KrylovSolver<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
