// The suites of many systems: eight right-hand sides beside one, and a batch beside dense LU.
#include "bench/run.hpp"
#include "bench/suites.hpp"
#include "examples/kinetics.hpp"
#include "krylith/krylith.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith::bench {
namespace {

constexpr Index columns = 8;
constexpr double most_cost = 4;

LocalVector<double> random_block(const Problem& problem, Index rows) {
  return LocalVector<double>(random_vector(rows * columns, problem.seed).release().on(accelerator()),
                             columns);
}

/// The score is the block's time over one column's.
Row beside_one_column(const Run& run, const Sampler& block, const Sampler& one) {
  Row row = run.bench.compare(block, 0, {{"one column", [&] { return one; }}});
  const double cost = 1 / row.ratio.value();
  row.notes.push_back(fmt::format("{} cost {:.2f} times one", columns, cost));
  if (run.problem.workload() == "heat" && !accelerator()->is_host()) row.goal = {cost, most_cost, true};
  return row;
}

Row time_product(const Run& run, const LocalMatrix<double>& a) {
  const LocalVector<double> x = random_block(run.problem, a.cols()), last = x.column(columns - 1);
  LocalVector<double> y, alone;
  Row row = beside_one_column(run, repeated([&] { a.apply(x, y); }, run.bench.wait()),
                              repeated([&] { a.apply(last, alone); }, run.bench.wait()));
  if (!(LocalVector<double>(y.column(columns - 1) - alone).norm() <= 1e-12 * alone.norm()))
    fail<Error>("wrong product");
  row.method = "product, " + a.layout().substr(0, a.layout().find(' '));
  return row;
}

Row time_solve(const Run& run) {
  const Problem& problem = run.problem;
  LocalVector<double> b = random_block(problem, problem.a.rows());
  // A singular system needs right-hand sides in its range.
  if (problem.a.analysis().has_constant_null_space() || problem.a.analysis().has_zero_block)
    problem.a.apply(b.clone(), b);
  const LocalVector<double> first = b.column(0);
  const auto timed = [&](const LocalVector<double>& rhs, SolveResult& result) {
    return [&] {
      const LocalMatrix<double> a = problem.a.clone();
      const AmgHints<double> hints{.coordinates =
                                       problem.coordinates.size() > 0 ? &problem.coordinates : nullptr};
      LocalVector<double> x, r = rhs.clone();
      const double time = seconds([&] { result = solve(a, rhs, x, {}, hints); }, run.bench.wait());
      problem.a.apply_add(-1, x, r);
      for (Index j = 0; j < r.columns(); ++j) {
        if (!result.converged() || !(r.column(j).norm() <= 1.01 * tolerance * rhs.column(j).norm()))
          fail<Error>("column {} is not solved", j);
      }
      return time;
    };
  };
  SolveResult block, one;
  Row row = beside_one_column(run, timed(b, block), timed(first, one));
  row.method = block.method;
  row.notes.push_back(fmt::format("{:.2f} times without set-up; {} iterations, and {} for one",
                                  block.solve_seconds / one.solve_seconds, block.iterations, one.iterations));
  return row;
}

Row time_batch(const Run& run) {
  const std::string& size = run.problem.size;
  kinetics::Step step = kinetics::implicit_step(size == "small" ? 1000 : size == "large" ? 100'000 : 10'000);
  Batch<double> dense = kinetics::dense_copy(step.a);
  step.a.values = step.a.values.on(accelerator()), dense.values = dense.values.on(accelerator());
  step.b.move_to_accelerator();
  LocalVector<double> x, direct;
  BatchResult result;
  const Work iterate = [&] { x = {}, result = solve(step.a, step.b, x); };
  const Work factor = [&] { BatchedLu<double>(dense).solve(step.b, direct); };
  Row row = run.bench.compare(repeated(iterate, run.bench.wait()), 0,
                              {{"dense LU", [&] { return repeated(factor, run.bench.wait()); }}});
  if (!result.converged() || !(LocalVector<double>(x - direct).norm() <= 1e-3 * direct.norm()))
    fail<Error>("wrong solution");
  double iterations = 0;
  for (const SystemResult& system : result.systems) iterations += system.iterations;
  row.method = result.method;
  row.notes.push_back(fmt::format("{} reaction systems of {}, {:.1f} iterations each", step.a.count,
                                  step.a.rows, iterations / step.a.count));
  return row;
}

void many_suite(const Run& run) {
  if (run.problem.workload() == dense_system) {
    run.add("many", [&] { return time_batch(run); });
    return;
  }
  run.add("many", [&] { return time_product(run, run.plain_csr()); });
  run.add("many", [&] { return time_product(run, run.optimized()); });
  if (run.is_square()) run.add("many", [&] { return time_solve(run); });
}

const bool added = add_suite({"many", many_suite, [](const std::string&) { return true; }});

}  // namespace
}  // namespace krylith::bench
