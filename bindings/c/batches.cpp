#include <sstream>

#include "krylith/solvers/many/batch.hpp"
#include "objects.hpp"

using namespace krylith;
using namespace krylith::c;

namespace {

BatchOptions batch_options(const SolveOptions& given) {
  return {.solver = given.solver,
          .preconditioner = given.preconditioner,
          .relative_tolerance = given.iteration.relative_tolerance,
          .absolute_tolerance = given.iteration.absolute_tolerance,
          .max_iterations = iteration_limit(given, BatchOptions().max_iterations),
          .weighted_test = given.iteration.weighted_test};
}

}  // namespace

krylith_status krylith_solve_batch(krylith_array row_offsets, krylith_array columns, krylith_array values,
                                   int base, krylith_options options, int use_accelerator, krylith_array b,
                                   krylith_array x, krylith_system_result* results) {
  return guarded([&] {
    with_scalar("values", values.type, [&]<class T>(T) {
      const BackendPtr backend = use_accelerator != 0 ? accelerator() : backend_of(values);
      const Array<T> entries = view<T>("values", values).on(backend);
      if (row_offsets.rows < 1) fail("row_offsets is empty");
      const Index rows = dimension("a matrix", row_offsets.rows - 1);
      const SparseBatch<T> batch{dimension("values", values.columns), rows,
                                 indices("row_offsets", row_offsets, base,
                                         dimension("values", values.rows) + Count{1}, host_backend()),
                                 indices("columns", columns, base, rows, host_backend()), entries};
      Operand<T> in("b", b, rows, backend), out("x", x, rows, backend);
      const BatchResult result =
          solve(batch, in.vector, out.vector, batch_options(options_or_defaults(options)));
      out.write_back();
      for (std::size_t k = 0; results != nullptr && k < result.systems.size(); ++k) {
        const SystemResult& system = result.systems[k];
        results[k] = {static_cast<int>(system.status), system.iterations, system.relative_residual};
      }
      if (!result.converged()) throw NotConverged((std::ostringstream() << result).str());
    });
  });
}
