#include "advice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "krylith/solvers/krylov/traits.hpp"

namespace krylith::cli {
namespace {

/// First, whatever the user has ruled out.
std::string stronger_method(const SolveResult& result, const SolveOptions& options) {
  if (options.solver == Method::lsqr)
    return "--preconditioner jacobi or ilu, which are built on the normal equations";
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

std::string breakdown_cause(Method method) {
  if (is_plain_cg(method) || method == Method::pipelined_cg)
    return "CG broke down; it needs a symmetric or Hermitian definite matrix";
  switch (method) {
    case Method::minres:
      return "MINRES broke down; it needs a symmetric or Hermitian matrix, and a definite preconditioner";
    case Method::cr:
      return "CR broke down; it needs a symmetric or Hermitian matrix, and is safe only on a definite one";
    case Method::cocg: return "COCG broke down; it needs a matrix that equals its plain transpose";
    case Method::chebyshev:
      return "Chebyshev iteration diverged; it needs real eigenvalues of one sign, within its bounds";
    case Method::richardson:
      return "the fixed-point iteration diverged; a smaller iteration.damping may help";
    default: return "the method broke down; the matrix may be singular";
  }
}

}  // namespace

Advice advise(const SolveResult& result, const SolveOptions& options) {
  const std::string stronger = stronger_method(result, options);
  switch (result.status) {
    case Status::converged:
    case Status::least_squares: break;
    case Status::iteration_limit:
      return {"the iteration limit was reached", "a larger --max-iterations, or " + stronger};
    case Status::breakdown: return {breakdown_cause(options.solver), stronger};
    case Status::stagnation:
      return {"the residual stopped falling; the system is singular, or too hard for this method",
              (options.solver == Method::gmres || options.solver == Method::fgmres ? "a larger --restart, or "
                                                                                   : "") +
                  stronger};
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
