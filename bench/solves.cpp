// The suites that solve a system from scratch, or set multigrid up for it.
#include <cmath>

#include "bench/configurations.hpp"
#include "bench/run.hpp"
#include "krylith/solvers/krylov/solver.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith::bench {
namespace {

void require_solved(double residual) {
  // Peers stop on their recurrence's residual, and rounding sets the true one a little apart.
  if (std::isnan(residual) || residual > 1.1 * tolerance) fail<Error>("true residual {:.2e}", residual);
}

/// Does not take the solver's word for it.
void verify(const SolveResult& result, const LocalMatrix<double>& a, const LocalVector<double>& b,
            const LocalVector<double>& x) {
  if (!result.converged())
    fail<Error>("{}: {} after {} iterations", result.method, to_string(result.status), result.iterations);
  LocalVector<double> r = b.clone();
  a.apply_add(-1, x, r);
  require_solved(r.norm() / b.norm());
}

Row time_solve(const Run& run) {
  const Problem& problem = run.problem;
  const SolveOptions options = configuration(problem.workload(), problem.a);
  SolveResult result;
  std::vector<double> set_ups, solves;
  const Sampler once = [&] {
    const LocalMatrix<double> a = problem.a.clone();
    LocalVector<double> x;
    const double time = seconds(
        [&] { result = solve(a, problem.b, x, options, hints_from(problem.coordinates)); }, run.bench.wait());
    verify(result, problem.a, problem.b, x);
    return time;
  };
  const Sampler ours = [&] {
    const double time = second_run(once);
    set_ups.push_back(result.setup_seconds), solves.push_back(result.solve_seconds);
    return time;
  };

  const Peers& peers = run.bench.peers();
  int peer_iterations = 0;
  const auto start = [&]() -> Sampler {
    return [&, launch = peers.solve(problem)] {
      const PeerSolve outcome = launch();
      require_solved(outcome.residual);
      peer_iterations = outcome.iterations;
      return outcome.seconds;
    };
  };
  std::vector<Rival> rivals;
  if (peers.solve) rivals.push_back({peers.solver, start});

  Row row = run.judged(run.bench.compare(ours, 0, rivals), Task::solve);
  row.method = result.method;
  row.in_mean = row.recorded_seconds.has_value();
  row.notes.push_back(fmt::format("{} iterations, set-up {:.2f} ms, solve {:.2f} ms", result.iterations,
                                  median(set_ups) * 1e3, median(solves) * 1e3));
  if (row.ratio) row.notes.push_back(fmt::format("peer {} iterations", peer_iterations));
  return row;
}

/// Changes every value, and adds to the diagonal as a time step does, so that a definite matrix stays so.
LocalMatrix<double> perturbed(Csr<double> a) {
  const std::vector<Count> offsets = a.row_offsets.to_vector();
  const std::vector<double> random = random_vector(a.rows, 0).to_vector();
  std::vector<double> values = a.values.to_vector();
  const Index* columns = a.columns.data();
  for (Index i = 0; i < a.rows; ++i)
    for (Count k = offsets[i]; k < offsets[i + 1]; ++k)
      values[k] *= columns[k] == i ? 1.1 + 0.01 * random[i] : 1.1;
  a.values = std::move(values);
  return LocalMatrix<double>(a).clone(accelerator());
}

Row time_update(const Run& run) {
  const Problem& problem = run.problem;
  const SolveOptions options = configuration(problem.workload(), problem.a);
  const LocalMatrix<double> changed = perturbed(problem.host);
  Amg<double> amg(problem.a.clone(), options.amg);
  amg.update(problem.a.clone());  // The first call saves what the others reuse.
  const Sampler update = [&] {
    const LocalMatrix<double> a = changed.clone();
    return seconds([&] { amg.update(a), static_cast<void>(amg.summary()); }, run.bench.wait());
  };
  const Sampler set_up = [&] {
    const LocalMatrix<double> a = changed.clone();
    std::optional<Amg<double>> fresh;
    return seconds([&] { static_cast<void>(fresh.emplace(a, options.amg).summary()); }, run.bench.wait());
  };
  const auto start = [&]() -> Sampler { return [&] { return second_run(set_up); }; };
  Row row = run.bench.compare([&] { return second_run(update); }, 0, {{"fresh set-up", start}});

  LocalVector<double> x;
  const Method method = options.solver == Method::automatic ? Method::bicgstab : options.solver;
  const SolveResult result =
      KrylovSolver<double>(method, changed, &amg, options.iteration).solve(problem.b, x);
  verify(result, changed, problem.b, x);
  row.method = "amg update";
  row.notes.push_back(fmt::format("then {} iterations", result.iterations));
  if (row.ratio && problem.size != file_size) row.goal = {*row.ratio, update_ratio};
  return row;
}

}  // namespace

void solve_suite(const Run& run) {
  if (run.is_square()) run.add("solve", [&] { return time_solve(run); });
}

void update_suite(const Run& run) {
  if (run.is_square()) run.add("update", [&] { return time_update(run); });
}

}  // namespace krylith::bench
