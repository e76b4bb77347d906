#include "krylith/solvers/automatic/solve.hpp"

#include "krylith/base/operands.hpp"
#include "krylith/solvers/krylov/solver.hpp"
#include "krylith/solvers/preconditioners/jacobi.hpp"
#include "krylith/utils/stopwatch.hpp"

namespace krylith {
namespace {

/// Adds an earlier attempt to the result of the one that went on from it.
void prepend(SolveResult earlier, SolveResult& result) {
  result.iterations += earlier.iterations;
  earlier.history.insert(earlier.history.end(), result.history.begin() + 1, result.history.end());
  result.history = std::move(earlier.history);
  result.method = earlier.method + ", then " + result.method;
  result.solve_seconds += earlier.solve_seconds;
}

}  // namespace

template <class T>
SolveResult solve(const LocalMatrix<T>& a, const LocalVector<T>& b, LocalVector<T>& x,
                  const SolveOptions& options, const AmgHints<T>& hints) {
  Stopwatch watch;
  require_square("solve", a);
  const Jacobi<T> jacobi(a);
  const Operator<T>* preconditioner = options.preconditioner == Preconditioner::none ? nullptr : &jacobi;
  std::optional<Amg<T>> amg;
  if (options.preconditioner == Preconditioner::amg) preconditioner = &amg.emplace(a, options.amg, hints);
  std::vector methods = {options.solver};
  if (options.solver == Method::automatic) {
    methods = {Method::bicgstab, Method::gmres};
    if (jacobi.has_one_sign() && a.is_hermitian()) methods.insert(methods.begin(), Method::cg);
  }

  SolveResult result = KrylovSolver<T>(methods[0], a, preconditioner, options.iteration).solve(b, x);
  for (std::size_t next = 1; next < methods.size() && has_failed(result.status); ++next) {
    IterationOptions remaining = options.iteration;
    remaining.max_iterations -= result.iterations;
    if (remaining.monitor) {
      remaining.monitor = [&, done = result.iterations](int iteration, double residual) {
        return options.iteration.monitor(done + iteration, residual);
      };
    }
    SolveResult earlier =
        std::exchange(result, KrylovSolver<T>(methods[next], a, preconditioner, remaining).solve(b, x));
    prepend(std::move(earlier), result);
  }
  if (amg) result.multigrid = amg->summary();
  result.setup_seconds = watch.lap() - result.solve_seconds;
  return result;
}

#define INSTANTIATE(T)                                                                      \
  template SolveResult solve(const LocalMatrix<T>&, const LocalVector<T>&, LocalVector<T>&, \
                             const SolveOptions&, const AmgHints<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
