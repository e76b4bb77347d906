#include "krylith/solvers/many/batch.hpp"

#include <algorithm>
#include <ostream>

#include "krylith/base/operands.hpp"
#include "krylith/kernels/system.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/krylov/driver.hpp"
#include "krylith/solvers/many/batch_pattern.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// In the order of SystemStatus.
constexpr std::array statuses = {Status::converged,  Status::iteration_limit, Status::breakdown,
                                 Status::stagnation, Status::rounding_limit,  Status::not_finite};

template <class T>
void check_sizes(const SparseBatch<T>& a, const LocalVector<T>& b) {
  if (a.count < 0 || a.rows < 0) fail("a batch cannot have {} matrices of {} rows", a.count, a.rows);
  if (a.columns.size() > max_index / 4) fail("a batch's pattern cannot have {} entries", a.columns.size());
  if (a.values.size() != a.count * a.columns.size())
    fail("the batch has {} values, but {} matrices of {} entries need {}", a.values.size(), a.count,
         a.columns.size(), a.count * a.columns.size());
  if (b.size() != Count{a.count} * a.rows || (b.columns() != 1 && b.columns() != a.count))
    fail("b is {} x {}, but the batch needs {} x {}, or one vector of as many values", b.rows(), b.columns(),
         a.rows, a.count);
}

}  // namespace

Index BatchResult::failures() const {
  return std::ranges::count_if(systems,
                               [](const SystemResult& system) { return system.status != Status::converged; });
}

std::ostream& operator<<(std::ostream& out, const BatchResult& result) {
  int iterations = 0;
  double residual = 0;
  for (const SystemResult& system : result.systems)
    iterations = std::max(iterations, system.iterations),
    residual = std::max(residual, system.relative_residual);
  return out << fmt::format(
             "{}: {} of {} systems converged; at most {} iterations, and a relative residual of {:.1e}",
             result.method, result.systems.size() - result.failures(), result.systems.size(), iterations,
             residual);
}

template <class T>
BatchResult solve(const SparseBatch<T>& a, const LocalVector<T>& b, LocalVector<T>& x,
                  const BatchOptions& options) {
  const Method method = options.solver == Method::automatic ? Method::bicgstab : options.solver;
  if (method != Method::cg && method != Method::bicgstab)
    fail("a batch takes the solver 'bicgstab' or 'cg', not '{}'", to_string(method));
  const IterationOptions iteration{options.relative_tolerance, options.absolute_tolerance,
                                   options.max_iterations};
  check_ranges(iteration);
  check_sizes(a, b);
  const BackendPtr backend = a.values.empty() ? b.backend() : a.values.backend();
  const BatchPattern pattern(a.rows, a.row_offsets, a.columns, options.preconditioner, backend);
  LocalVector<T> made;
  LocalVector<T>& target = x.size() == 0 ? made : x;
  check_operands(b.rows(), b.rows(), backend, "b", b, "x", target);

  const Array<SystemOutcome> outcomes(a.count, backend);
  SolveSystems<T> kernel{.n = a.rows,
                         .entries = static_cast<Index>(a.columns.size()),
                         .offsets = pattern.offsets,
                         .columns = pattern.columns,
                         .factors = pattern.factors,
                         .values = a.values,
                         .b = b,
                         .x = target,
                         .is_cg = method == Method::cg,
                         .weighted_test = options.weighted_test,
                         .max_iterations = options.max_iterations,
                         .relative_tolerance = static_cast<Real<T>>(relative_tolerance<T>(iteration)),
                         .absolute_tolerance = static_cast<Real<T>>(options.absolute_tolerance),
                         .outcomes = outcomes.data()};
  const bool fits = kernel.values_needed() <= kernel.scratch_values;
  const Array<T> workspace(fits ? 0 : a.count * kernel.values_needed(), backend);
  if (!fits) kernel.workspace = workspace;
  backend->run(a.count, kernel);

  BatchResult result{.method = std::string(to_string(method))};
  if (pattern.preconditioner != Preconditioner::none)
    result.method.append(" + ").append(preconditioner_names[static_cast<int>(pattern.preconditioner)]);
  result.systems.reserve(a.count);
  for (const SystemOutcome& outcome : outcomes.to_vector())
    result.systems.push_back(
        {statuses[static_cast<int>(outcome.status)], outcome.iterations, outcome.relative_residual});
  if (&target == &made) x = std::move(made);
  return result;
}

#define INSTANTIATE(T)                                                                      \
  template BatchResult solve(const SparseBatch<T>&, const LocalVector<T>&, LocalVector<T>&, \
                             const BatchOptions&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
