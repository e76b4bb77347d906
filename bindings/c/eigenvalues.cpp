#include "krylith/solvers/eigen/eigen.hpp"
#include "objects.hpp"

using namespace krylith;
using namespace krylith::c;

namespace {

void require_converged(std::string_view method, const auto& result) {
  if (!result.converged())
    fail<NotConverged>("{}: {} after {} iterations", method, to_string(result.status), result.iterations);
}

EigenOptions eigen_options(SolveOptions given, Index count, bool largest) {
  const int limit = iteration_limit(given, EigenOptions().max_iterations);
  const IterationOptions iteration = std::exchange(given.iteration, {});
  return {.count = count,
          .largest = largest,
          .tolerance = iteration.relative_tolerance,
          .max_iterations = limit,
          .preconditioning = given,
          .monitor = iteration.monitor};
}

}  // namespace

krylith_status krylith_eigenpairs(krylith_matrix matrix, krylith_matrix mass, krylith_options options,
                                  int largest, krylith_array values, krylith_array vectors) {
  return guarded([&] {
    const auto b = mass != nullptr ? find<MatrixObject>(mass) : nullptr;
    with_matrix(matrix, [&]<class T>(const TypedMatrix<T>& m) {
      const Array<double> numbers = view<double>("values", values, m.a.backend());
      const Array<T> columns = view<T>("vectors", vectors, m.a.backend());
      if (vectors.rows != m.a.rows() || vectors.columns != numbers.size())
        fail("vectors is {} x {}, but must be {} x {}", vectors.rows, vectors.columns, m.a.rows(),
             numbers.size());
      const EigenResult<T> result = lobpcg<T>(
          m.a, eigen_options(options_or_defaults(options), dimension("values", numbers.size()), largest != 0),
          {.mass = b ? &typed_as<T>(*b, "the mass matrix").a : nullptr, .hints = m.hints()});
      if (result.vectors.size() == columns.size()) {
        Array<double>(result.values).copy_to(numbers.data(), *numbers.backend());
        result.vectors.array().copy_to(columns.data(), *columns.backend());
      }
      require_converged(result.method, result);
    });
  });
}

krylith_status krylith_estimate_spectrum(krylith_matrix matrix, krylith_options options, double* smallest,
                                         double* largest) {
  return guarded([&] {
    non_null(smallest, "smallest"), non_null(largest, "largest");
    const IterationOptions iteration = options_or_defaults(options).iteration;
    with_matrix(matrix, [&]<class T>(const TypedMatrix<T>& m) {
      const SpectrumEstimate estimate = estimate_spectrum<T>(
          m.a, {iteration.relative_tolerance, iteration.max_iterations, iteration.monitor});
      *smallest = estimate.smallest, *largest = estimate.largest;
      require_converged("lanczos", estimate);
    });
  });
}
