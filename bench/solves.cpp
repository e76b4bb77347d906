// The suites that solve a system from scratch, or set multigrid up for it.
#include <cmath>

#include "bench/child.hpp"
#include "bench/counting_backend.hpp"
#include "bench/run.hpp"
#include "krylith/krylith.hpp"
#include "krylith/utils/fail.hpp"
#include "workloads/workloads.hpp"

namespace krylith::bench {
namespace {

AmgHints<double> hints_from(const LocalVector<double>& coordinates) {
  return {.coordinates = coordinates.size() > 0 ? &coordinates : nullptr};
}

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
  SolveResult result;
  std::vector<double> set_ups, solves;
  const Sampler once = [&] {
    const LocalMatrix<double> a = problem.a.clone();
    LocalVector<double> x;
    const double time = seconds([&] { result = solve(a, problem.b, x, {}, hints_from(problem.coordinates)); },
                                run.bench.wait());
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
LocalMatrix<double> perturbed(Csr<double> a, double factor) {
  const std::vector<Count> offsets = a.row_offsets.to_vector();
  const std::vector<double> random = random_vector(a.rows, 0).to_vector();
  std::vector<double> values = a.values.to_vector();
  const Index* columns = a.columns.data();
  for (Index i = 0; i < a.rows; ++i)
    for (Count k = offsets[i]; k < offsets[i + 1]; ++k)
      values[k] *= columns[k] == i ? factor * (1 + 0.01 * random[i]) : factor;
  a.values = std::move(values);
  return LocalMatrix<double>(a).clone(accelerator());
}

Row time_update(const Run& run, double factor) {
  const Problem& problem = run.problem;
  LocalVector<double> x;
  const SolveOptions options =
      *solve(problem.a.clone(), problem.b, x, {.preconditioner = Preconditioner::amg}).chosen;
  const LocalMatrix<double> changed = perturbed(problem.host, factor);
  Amg<double> amg(problem.a.clone(), options.amg);

  const Sampler update = [&] {
    amg.update(problem.a.clone());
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

  x.fill(0);
  const SolveResult result = KrylovSolver<double>(options.solver, changed, &amg).solve(problem.b, x);
  verify(result, changed, problem.b, x);
  row.method = fmt::format("values x {}", factor);
  row.notes.push_back(fmt::format("then {} iterations", result.iterations));
  if (row.ratio && problem.size != file_size) row.goal = {*row.ratio, update_ratio};
  return row;
}

/// Each step is timed on both sides in turn, with its matrix already on the backend.
Row time_sequence(const Run& run, bool from_last_x) {
  constexpr int steps = 50;
  const Problem& problem = run.problem;
  Solver<double> solver(problem.a);
  LocalVector<double> x;
  static_cast<void>(solve(problem.a.clone(), problem.b, x));
  double reused = 0, fresh = 0;
  std::array<int, 3> set_ups{};
  for (int step = 1; step <= steps; ++step) {
    const auto a = workloads::drifted_reservoir(problem.size, problem.seed, step).a.clone(accelerator()),
               copy = a.clone();
    SolveResult result;
    LocalVector<double> fresh_x;
    fresh += seconds([&] { result = solve(copy, problem.b, fresh_x); }, run.bench.wait());
    verify(result, copy, problem.b, fresh_x);
    if (!from_last_x || step == 1) x = {};
    reused += seconds([&] { solver.update(a), result = solver.solve(problem.b, x); }, run.bench.wait());
    verify(result, a, problem.b, x);
    ++set_ups.at(static_cast<int>(result.set_up));
  }
  return {.method = from_last_x ? "from the last x" : "from zero",
          .seconds = reused,
          .peer = "fresh solves",
          .peer_seconds = fresh,
          .ratio = fresh / reused,
          .goal = problem.size == "medium" ? std::optional(Goal{reused / fresh, sequence_share, true})
                                           : std::nullopt,
          .notes = {fmt::format("set-up {} times fresh, {} kept, {} refreshed", set_ups[0], set_ups[1],
                                set_ups[2])}};
}

Row memory_row(const std::string& method, double bytes, std::optional<double> most_bytes) {
  Row row{.method = method, .notes = {fmt::format("peak {:.1f} MB", bytes / megabyte)}};
  if (most_bytes) row.goal = {bytes / megabyte, *most_bytes / megabyte, true};
  return row;
}

Row allocated_memory(const Problem& problem) {
  const auto counter = std::make_shared<CountingBackend>(accelerator());
  const LocalMatrix<double> a = problem.a.clone(counter);
  const LocalVector<double> b = problem.b.clone(counter), coordinates = problem.coordinates.clone(counter);
  LocalVector<double> x;
  counter->take_peak();  // What the copies needed in passing does not count.
  const SolveResult result = solve(a, b, x, {}, hints_from(coordinates));
  const auto peak = static_cast<double>(counter->take_peak());
  verify(result, a, b, x);
  if (counter->is_host()) return memory_row("allocated", peak, {});
  const Csr<double>& csr = problem.host;
  const Count offsets =
      csr.row_offsets.is_wide() ? csr.row_offsets.wide().bytes() : csr.row_offsets.narrow().bytes();
  return memory_row("allocated", peak,
                    device_bytes(offsets + csr.columns.bytes() + csr.values.bytes(), b.array().bytes()));
}

/// The child reads the system from files, so that the generator's memory does not count.
Row resident_memory(const Problem& problem) {
  const SystemFiles files(problem);
  std::string command = fmt::format("{} {} {}", shell_word(KRYLITH_MEMORY_PROGRAM), files.arguments(),
                                    backend_info().processors);
  if (problem.coordinates.size() > 0) {
    const std::string path = files.path("coordinates.petsc");
    write_vector(path, problem.coordinates);
    command.append(" ").append(shell_word(path));
  }
  return memory_row("resident", run_child(command)[0], resident_bytes(problem.name, problem.size));
}

}  // namespace

void solve_suite(const Run& run) {
  if (run.is_square()) run.add("solve", [&] { return time_solve(run); });
}

void sequence_suite(const Run& run) {
  for (const bool from_last_x : {true, false}) {
    if (run.problem.workload() == "reservoir")
      run.add("sequence", [&] { return time_sequence(run, from_last_x); });
  }
}

void memory_suite(const Run& run) {
  if (!run.is_square()) return;
  run.add("memory", [&] { return allocated_memory(run.problem); });
  if (accelerator()->is_host()) run.add("memory", [&] { return resident_memory(run.problem); });
}

void update_suite(const Run& run) {
  // Within a small drift an update keeps each level's scales; after a jump it measures them again.
  for (const double factor : {1.05, 2.0}) {
    if (run.is_square()) run.add("update", [&] { return time_update(run, factor); });
  }
}

}  // namespace krylith::bench
