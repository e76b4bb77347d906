// Many small systems on one pattern.
#include "arrays.hpp"
#include "krylith/solvers/many/batch.hpp"

namespace krylith::python {
namespace {

/// What is left to its default takes the batch's own.
BatchOptions batch_options(const SolveOptions& options) {
  const IterationOptions& iteration = options.iteration;
  BatchOptions batch{.solver = options.solver,
                     .preconditioner = options.preconditioner,
                     .relative_tolerance = iteration.relative_tolerance,
                     .absolute_tolerance = iteration.absolute_tolerance,
                     .weighted_test = iteration.weighted_test};
  if (iteration.max_iterations != IterationOptions().max_iterations)
    batch.max_iterations = iteration.max_iterations;
  return batch;
}

std::pair<Output, BatchResult> solve_batch(char scalar, const std::string& backend, const Input& offsets,
                                           const Input& columns, const Input& values, const Input& b,
                                           const MaybeInput& guess, const SolveOptions& options) {
  const nb::gil_scoped_release unlocked;
  const BackendPtr where = backend_named(backend);
  return with_scalar(scalar, [&]<class T>(T) {
    const SparseBatch<T> a{checked_size(values.shape(0)), checked_size(b.shape(1)),
                           indices_of("row_offsets", offsets, backend_of(offsets)),
                           indices_of("columns", columns, backend_of(columns)), view_of<T>(values).on(where)};
    LocalVector<T> x = first_guess<T>(guess, b, where);
    BatchResult result = solve(a, vector_of<T>(b, where), x, batch_options(options));
    return std::pair(Output(x.release()), std::move(result));
  });
}

/// The statuses' numbers, the iterations and the residuals.
std::vector<Output> by_system(const BatchResult& result) {
  std::vector<Index> statuses, iterations;
  std::vector<double> residuals;
  for (const SystemResult& system : result.systems) {
    statuses.push_back(static_cast<Index>(system.status));
    iterations.push_back(system.iterations);
    residuals.push_back(system.relative_residual);
  }
  return {Output(Array(std::move(statuses))), Output(Array(std::move(iterations))),
          Output(Array(std::move(residuals)))};
}

}  // namespace

void bind_batches(nb::module_& module) {
  nb::class_<BatchResult>(module, "BatchOutcome")
      .def_prop_ro("converged", &BatchResult::converged)
      .def_ro("method", &BatchResult::method)
      .def("by_system", by_system);
  module.def("status_name", [](int number) { return std::string(to_string(static_cast<Status>(number))); });
  module.def("solve_batch", solve_batch, given(), given(), given(), given(), given(), given(), or_none(),
             given());
}

}  // namespace krylith::python
