#include "advice.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace krylith::cli {
namespace {

/// First, whatever the user has ruled out.
std::string stronger_method(const SolveResult& result, const SolveOptions& options) {
  const bool solver = options.solver != Method::automatic;
  const bool preconditioner = options.preconditioner != Preconditioner::automatic;
  if (solver || preconditioner) {
    return fmt::format("{}{}which can go on to stronger methods", solver ? "--solver auto" : "",
                       !preconditioner ? ", "
                       : solver        ? " --preconditioner auto, "
                                       : "--preconditioner auto, ");
  }
  if (!options.direct.allowed) return "allowing the direct solver";
  // An attempt that could not be set up is named after its preconditioner alone.
  if (std::any_of(result.attempts.begin(), result.attempts.end(),
                  [](const Attempt& attempt) { return attempt.method == "direct"; }))
    return "a larger --set direct.max_bytes=N, if there is the memory, or krylith tune";
  return "krylith tune, which tries more methods";
}

}  // namespace

Advice advise(const SolveResult& result, const SolveOptions& options) {
  const std::string stronger = stronger_method(result, options);
  switch (result.status) {
    case Status::converged:
    case Status::least_squares: break;
    case Status::iteration_limit:
      return {"the iteration limit was reached", "a larger --max-iterations, or " + stronger};
    case Status::breakdown:
      return {
          options.solver == Method::cg ? "CG broke down; it needs a symmetric or Hermitian definite matrix"
          : options.solver == Method::minres
              ? "MINRES broke down; it needs a symmetric or Hermitian matrix, and a definite preconditioner"
              : "the method broke down; the matrix may be singular",
          stronger};
    case Status::stagnation:
      return {"the residual stopped falling; the system is singular, or too hard for this method", stronger};
    case Status::rounding_limit:
      return {fmt::format("rounding allows no smaller residual; the backward error is {:.1e}",
                          result.backward_error),
              "a larger --rtol"};
    case Status::not_finite: return {"an infinity or NaN arose", "scaling the system, or " + stronger};
    case Status::no_solution:
      return {"the matrix is singular to working precision, and b is not in its range",
              "checking b and the boundary conditions; krylith info counts empty and zero-sum rows"};
    case Status::cancelled: return {"interrupted", "-o to keep x, and --guess to go on from it"};
  }
  return {};
}

}  // namespace krylith::cli
