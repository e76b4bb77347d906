// The suite of eigenvalues: the ten lowest pairs by LOBPCG, and a condition number by Lanczos's method.
#include "krylith/solvers/eigen/eigen.hpp"

#include "bench/run.hpp"
#include "bench/suites.hpp"
#include "krylith/utils/fail.hpp"
#include "workloads/workloads.hpp"

namespace krylith::bench {
namespace {

Row time_lobpcg(const Run& run) {
  const Problem& problem = run.problem;
  const bool has_mass = problem.workload() == "elasticity";
  const LocalMatrix<double> mass =
      has_mass ? workloads::elasticity_mass(problem.size, problem.seed).clone(accelerator())
               : LocalMatrix<double>();
  const EigenInputs<double> inputs{.mass = has_mass ? &mass : nullptr,
                                   .hints = {.coordinates = has_mass ? &problem.coordinates : nullptr}};
  EigenResult<double> result;
  const Sampler once = [&] {
    const LocalMatrix<double> a = problem.a.clone();
    return seconds([&] { result = lobpcg(a, {.count = 10}, inputs); }, run.bench.wait());
  };
  Row row = run.bench.compare(once, 0);
  if (!result.converged()) fail<Error>("{} after {} iterations", to_string(result.status), result.iterations);
  for (Index k = 0; k < result.vectors.columns(); ++k) {
    LocalVector<double> r = result.vectors.column(k).clone();
    if (has_mass) mass.apply(result.vectors.column(k), r);
    const double size = r.norm();
    problem.a.apply_add(-1 / result.values[k], result.vectors.column(k), r);
    if (!(r.norm() <= 1.1e-6 * size)) fail<Error>("pair {} has the residual {:.1e}", k, r.norm() / size);
  }
  row.method = result.method;
  row.notes.push_back(fmt::format("10 pairs, {} iterations, set-up {:.1f} ms", result.iterations,
                                  result.setup_seconds * 1e3));
  return row;
}

Row time_estimate(const Run& run) {
  SpectrumEstimate result;
  const Sampler once = [&] {
    const LocalMatrix<double> a = run.problem.a.clone();
    return seconds([&] { result = estimate_spectrum(a); }, run.bench.wait());
  };
  Row row = run.bench.compare(once, 0);
  if (!result.converged()) fail<Error>("{} after {} iterations", to_string(result.status), result.iterations);
  row.method = "lanczos";
  row.notes.push_back(
      fmt::format("condition number {:.3g}, {} iterations", result.condition_number(), result.iterations));
  return row;
}

void eigen_suite(const Run& run) {
  if (!run.is_square() || !run.problem.a.is_hermitian()) return;
  run.add("eigen", [&] { return time_lobpcg(run); });
  run.add("eigen", [&] { return time_estimate(run); });
}

const bool added = add_suite({"eigen", eigen_suite, [](const std::string& system) {
                                return system == "poisson" || system == "heat" || system == "elasticity";
                              }});

}  // namespace
}  // namespace krylith::bench
