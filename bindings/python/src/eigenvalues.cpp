// A few eigenvalues of a Hermitian operator.
#include "krylith/solvers/eigen/eigen.hpp"
#include "operators.hpp"
#include "watch.hpp"

namespace krylith::python {
namespace {

template <class Result>
nb::dict common_fields(const Result& result) {
  nb::dict all;
  all["converged"] = result.converged();
  all["status"] = std::string(to_string(result.status));
  all["iterations"] = result.iterations;
  return all;
}

nb::tuple eigenpairs(const AnyOperator& any, const AnyOperator* mass, const AnyOperator* m,
                     const MaybeInput& guess, const MaybeInput& coordinates,
                     const MaybeInput& near_null_space, int count, bool largest,
                     std::optional<double> tolerance, int max_iterations, const SolveOptions& preconditioning,
                     nb::handle monitor) {
  const BackendPtr backend = any.backend();
  EigenOptions options{.count = count,
                       .largest = largest,
                       .tolerance = tolerance,
                       .max_iterations = max_iterations,
                       .preconditioning = preconditioning};
  const auto watch = std::make_shared<Watch>();
  watch->attach(options, *backend, true);
  const auto run = [&]<class T>(const OperatorPtr<T>& a) {
    EigenResult<T> result = watch->during(monitor, [&] {
      const Hints<T> hints(coordinates, near_null_space, backend);
      const LocalVector<T> start = vector_of<T>(guess, backend);
      return lobpcg(*a, options,
                    {.mass = mass ? &mass->as<T>() : nullptr,
                     .preconditioner = m ? &m->as<T>() : nullptr,
                     .guess = guess ? &start : nullptr,
                     .hints = hints.given});
    });
    nb::dict all = common_fields(result);
    all["method"] = result.method;
    all["residuals"] = result.residuals;
    all["setup_seconds"] = result.setup_seconds;
    all["solve_seconds"] = result.solve_seconds;
    return nb::make_tuple(result.values, Output(result.vectors.release()), all);
  };
  return std::visit([&](const auto& a) -> nb::tuple { return run(a); }, any.any);
}

nb::dict spectrum(const AnyOperator& any, const AnyOperator* m, std::optional<double> tolerance,
                  int max_iterations) {
  EstimateOptions options{tolerance, max_iterations};
  const auto watch = std::make_shared<Watch>();
  watch->attach(options, *any.backend(), true);
  const auto run = [&]<class T>(const OperatorPtr<T>& a) {
    return m ? estimate_spectrum(*a, m->as<T>(), options) : estimate_spectrum(*a, options);
  };
  const SpectrumEstimate estimate = watch->during(nb::none(), [&] { return std::visit(run, any.any); });
  nb::dict all = common_fields(estimate);
  all["smallest"] = estimate.smallest;
  all["largest"] = estimate.largest;
  all["smallest_error"] = estimate.smallest_error;
  all["largest_error"] = estimate.largest_error;
  all["condition_number"] = estimate.condition_number();
  return all;
}

}  // namespace

void bind_eigenvalues(nb::module_& module) {
  module.def("eigenpairs", eigenpairs, given(), or_none(), or_none(), or_none(), or_none(), or_none(),
             given(), given(), or_none(), given(), given(), or_none());
  module.def("spectrum", spectrum, given(), or_none(), or_none(), given());
}

}  // namespace krylith::python
