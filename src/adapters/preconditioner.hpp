// A preconditioner for another library's Krylov method.
#pragma once

#include "krylith/solvers/automatic/factory.hpp"

namespace krylith {

/// What the options name, or else multigrid. Such a method may precondition from the left, and cannot ask for
/// more precision when it stalls, so the preconditioner keeps the matrix's. It is set up at once.
template <class T>
OperatorPtr<T> make_foreign_preconditioner(const LocalMatrix<T>& a, SolveOptions options = {},
                                           const AmgHints<T>& hints = {}) {
  if (options.preconditioner == Preconditioner::automatic) options.preconditioner = Preconditioner::amg;
  options.amg.reduced_precision = options.polynomial.reduced_precision = false;
  OperatorPtr<T> m =
      make_preconditioner(a, {.preconditioner = Preconditioner::inner, .inner = options}, hints);
  static_cast<void>(m->prepare(options.iteration.max_iterations));
  return m;
}

}  // namespace krylith
