// From options to the operators that they name.
#pragma once

#include "krylith/solvers/automatic/plan.hpp"
#include "krylith/solvers/multigrid/amg.hpp"

namespace krylith {

template <class T>
using OperatorPtr = std::shared_ptr<const Operator<T>>;

template <class T>
Situation situation_of(const LocalMatrix<T>& a, const AmgHints<T>& hints = {}) {
  return {a.analysis(), a.backend()->is_host(), hints.coordinates || hints.near_null_space};
}

/// The matrix itself or, for LSQR, its normal equations.
template <class T>
std::shared_ptr<const LocalMatrix<T>> matrix_to_precondition(const LocalMatrix<T>& a,
                                                             const SolveOptions& options);

/// The options name one. Null for Preconditioner::none.
template <class T>
std::shared_ptr<Operator<T>> make_preconditioner(const LocalMatrix<T>& a, const SolveOptions& options,
                                                 const AmgHints<T>& hints = {});

}  // namespace krylith
