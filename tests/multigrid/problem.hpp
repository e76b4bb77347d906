// A system with a known solution, to be solved with multigrid.
#pragma once

#include "../solvers/system.hpp"
#include "../support/models.hpp"

namespace krylith::testing {

/// Small enough that a few hundred unknowns give three levels.
inline constexpr int few_rows = 20;

inline Coarsening each_coarsening() { return GENERATE(from_range(all_coarsenings)); }

/// The bound that suits the coarsening: unsmoothed aggregates need more iterations than the others.
inline int bound_for(Coarsening coarsening, int smoothed, int unsmoothed) {
  return coarsening == Coarsening::aggregation || coarsening == Coarsening::pairwise ? unsmoothed : smoothed;
}

template <class T = double>
struct Problem : System<T> {
  explicit Problem(Triplets entries, const BackendPtr& backend = tested())
      : System<T>(std::move(entries), backend) {
    // The offset is a smooth error, which only the coarse levels remove.
    Numbers x = Random(is_complex<T>, 6).numbers(this->reference.rows);
    for (Number& value : x) value += 2;
    set_solution(x);
  }

  void set_solution(const Numbers& x) {
    solution = x;
    this->rhs = multiply(this->reference, x).values;
    this->b = vector_of<T>(this->rhs, 1, this->a.backend());
  }

  /// Checks the residual, and returns the number of iterations. A change of method counts as a failure.
  int iterations(AmgOptions options, const AmgHints<T>& hints = {}, Method method = Method::cg) {
    if (options.coarsest_rows == 0) options.coarsest_rows = few_rows;
    LocalVector<T> x;
    const SolveResult result =
        solve(this->a, this->b, x, {method, Preconditioner::amg, {.max_iterations = 300}, options}, hints);
    REQUIRE(result.multigrid);
    summary = result.multigrid.value_or(AmgSummary{});
    INFO(summary);
    check_solved(result, this->reference, this->rhs, x);
    error = relative_error(numbers_of(x), solution);
    return result.iterations;
  }

  Numbers solution;
  AmgSummary summary;  ///< Of the last solve
  double error = 0;    ///< Of the last solve
};

}  // namespace krylith::testing
