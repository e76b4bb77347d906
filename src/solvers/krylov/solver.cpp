#include "krylith/solvers/krylov/solver.hpp"

#include "krylith/base/operands.hpp"
#include "krylith/base/unfused.hpp"
#include "krylith/solvers/krylov/driver.hpp"

namespace krylith {

template <class T>
KrylovSolver<T>::KrylovSolver(Method method, const Operator<T>& a, const Operator<T>* preconditioner,
                              IterationOptions options)
    : driver_(std::make_shared<KrylovDriver<T>>(
          method, a.share(), preconditioner ? preconditioner->share() : nullptr, std::move(options))) {}

template <class T>
SolveResult KrylovSolver<T>::solve(const LocalVector<T>& b, LocalVector<T>& x) const {
  if (x.size() == 0 && b.size() != 0) {
    LocalVector<T> made = LocalVector<T>::zeros(rows(), b.columns(), backend());
    SolveResult result = solve_columns(b, made, true);
    x = std::move(made);
    return result;
  }
  return solve_columns(b, x, false);
}

template <class T>
SolveResult KrylovSolver<T>::solve_columns(const LocalVector<T>& b, LocalVector<T>& x, bool x_is_zero) const {
  check_operands(rows(), rows(), backend(), "b", b, "x", x);
  // A bad value in a later column must be found before the first column of x changes.
  if (b.columns() > 1) require_finite("b", b.array()), require_finite("the initial guess x", x.array());
  const auto badness = [](const SolveResult& result) {
    return std::pair(!result.converged(), result.relative_residual);
  };
  SolveResult worst;
  for (Index j = 0; j < b.columns() && worst.status != Status::cancelled; ++j) {
    SolveResult result = driver_->solve(b.column(j).array(), x.column(j).array(), x_is_zero);
    if (j == 0 || result.status == Status::cancelled || badness(result) > badness(worst))
      std::swap(result, worst);
    worst.setup_seconds += result.setup_seconds, worst.solve_seconds += result.solve_seconds;
  }
  return worst;
}

template <class T>
void KrylovSolver<T>::multiply(const T* x, const kernels::Epilogue<T>& out) const {
  const BackendPtr where = backend();
  multiply_unfused(where, rows(), out, [&](T* product) {
    const auto b = Array<T>::view(const_cast<T*>(x), rows(), where),
               solution = Array<T>::view(product, rows(), where);
    // An outer method that has run away must hear of it as a status, so its values are passed on.
    if (!std::isfinite(norm(b))) return b.copy_to(product, *where);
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
