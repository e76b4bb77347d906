#include "krylith/solvers/automatic/solve.hpp"

#include "krylith/solvers/automatic/escalation.hpp"
#include "krylith/solvers/automatic/failure_log.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/krylov/columns.hpp"

namespace krylith {

template <class T>
Solver<T>::Solver(const LocalMatrix<T>& a, const SolveOptions& options, const AmgHints<T>& hints)
    : escalation_(std::make_shared<Escalation<T>>(a, options, hints)) {
  check_ranges(options);  // Now, and not when a late attempt comes to need them
  if (!options.save_failures.empty()) failures_ = std::make_shared<FailureLog<T>>(options, hints);
}

template <class T>
SolveResult Solver<T>::solve(const LocalVector<T>& b, LocalVector<T>& x) {
  escalation_->check_shape(escalation_->matrix());
  if (failures_) failures_->keep_guess(x);
  SolveResult result = solve_columns(escalation_->matrix(), b, x,
                                     [&](const auto&... column) { return escalation_->solve(column...); });
  if (failures_) failures_->save_if_failed(escalation_->matrix(), b, result);
  return result;
}

template <class T>
void Solver<T>::update(const LocalMatrix<T>& a) {
  escalation_->update(a);
}

#define INSTANTIATE(T) template class Solver<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
