#include "krylith/solvers/automatic/solve.hpp"

#include "krylith/solvers/automatic/escalation.hpp"
#include "krylith/solvers/krylov/columns.hpp"

namespace krylith {

template <class T>
Solver<T>::Solver(const LocalMatrix<T>& a, const SolveOptions& options, const AmgHints<T>& hints)
    : escalation_(std::make_shared<Escalation<T>>(a, options, hints)) {}

template <class T>
SolveResult Solver<T>::solve(const LocalVector<T>& b, LocalVector<T>& x) {
  require_square("solve", escalation_->matrix());
  return solve_columns(escalation_->matrix(), b, x,
                       [&](const auto&... column) { return escalation_->solve(column...); });
}

template <class T>
void Solver<T>::update(const LocalMatrix<T>& a) {
  escalation_->update(a);
}

#define INSTANTIATE(T) template class Solver<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
