// A solve for a block of right-hand sides, in which each column gets its verdict in turn.
#pragma once

#include "krylith/base/operands.hpp"
#include "krylith/base/operator.hpp"
#include "krylith/solvers/many/block_start.hpp"

namespace krylith {

/// Checks the operands, makes x if it is empty, and merges the results of
/// solve_column(b, x, x_is_zero, head_start).
template <class T, class SolveColumn>
SolveResult solve_columns(const Operator<T>& a, const LocalVector<T>& b, LocalVector<T>& x,
                          const SolveColumn& solve_column) {
  const bool x_is_zero = x.size() == 0 && b.size() != 0;
  LocalVector<T> made;
  LocalVector<T>& target = x_is_zero ? made : x;
  check_operands(a.cols(), a.rows(), a.backend(), "b", b, "x", target);
  // A bad value in a later column must be found before the first column of x changes.
  if (b.columns() > 1) require_finite("b", b.array()), require_finite("the initial guess x", target.array());

  const auto badness = [](const SolveResult& result) {
    return std::pair(!result.converged(), result.relative_residual);
  };
  BlockStart<T> together(b, target, x_is_zero);
  SolveResult worst;
  for (Index j = 0; j < b.columns() && worst.status != Status::cancelled; ++j) {
    HeadStart<T> head_start;
    if (b.columns() > 1)
      head_start = [&](const KrylovDriver<T>& driver, SolveResult& so_far) {
        return together(j, driver, so_far);
      };
    SolveResult result = solve_column(b.column(j).array(), target.column(j).array(), x_is_zero, head_start);
    if (j == 0 || result.status == Status::cancelled || badness(result) > badness(worst))
      std::swap(result, worst);
    worst.setup_seconds += result.setup_seconds, worst.solve_seconds += result.solve_seconds;
  }
  if (x_is_zero) x = std::move(made);
  return worst;
}

}  // namespace krylith
