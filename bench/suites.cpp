#include "bench/suites.hpp"

#include <algorithm>

#include <cmath>
#include <map>

#include "bench/run.hpp"
#include "krylith/krylith.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith::bench {
namespace {

void spmv_suite(const Run& run) {
  run.add("spmv", [&] {
    const auto [a, set_up] = run.bench.time_on_copy(run.problem, [](auto& copy) { copy.optimize(); });
    Row row = run.bench.product_beside_peer(run.problem, a, true);
    row.notes.push_back(fmt::format("optimize {:.2f} ms", set_up * 1e3));
    return run.judged(row, Task::spmv);
  });
  run.add("spmv csr", [&] {
    Row row = run.bench.product_beside_peer(run.problem, run.plain_csr(), false);
    if (row.ratio) row.goal = {*row.ratio, format_ratio};
    return row;
  });
}

Row time_iteration(const Run& run) {
  const Problem& problem = run.problem;
  const LocalMatrix<double> a = run.optimized();
  const Method method = a.is_hermitian() ? Method::cg : Method::gmres;
  const Jacobi<double> jacobi(a);
  KrylovSolver<double> solver(
      method, a, &jacobi, {.relative_tolerance = 1e-10, .restart = gmres_restart, .weighted_test = false});
  LocalVector<double> x = problem.b.clone();
  const auto solve = [&](int iterations) {
    solver.options().max_iterations = iterations;
    x.fill(0);
    return solver.solve(problem.b, x);
  };
  // The first solve finds how far the method goes before rounding takes over. GMRES is timed over one cycle.
  const int many = solve(2 * gmres_restart).iterations;
  const bool whole_cycle = method == Method::gmres && many == 2 * gmres_restart;
  const Span span{whole_cycle ? gmres_restart : (many + 5) / 6, many};
  if (span.few == span.many) return {.notes = {"too few iterations to time"}};
  solver.options().relative_tolerance = 0;
  double residual = 0;
  const auto solve_fully = [&](int iterations) {
    const SolveResult result = solve(iterations);
    if (result.iterations != iterations)
      fail<Error>("{} after {} of {} iterations", to_string(result.status), result.iterations, iterations);
    residual = result.history.back();
  };
  const Sampler ours = per_iteration(solve_fully, span, run.bench.wait());

  std::vector<Rival> rivals;
  const Peers& peers = run.bench.peers();
  const auto start = [&] {
    const Trial trial = peers.iterate({problem, method, span});
    // Rounding lets two sound runs of a Krylov method drift apart, but not this far.
    const bool agrees = std::abs(trial.residual - residual) <= 0.25 * residual + 1e-9;
    if (!agrees) fail<Error>("residual {:.2e}, but ours is {:.2e}", trial.residual, residual);
    return trial.sample;
  };
  if (peers.iterate) rivals.push_back({peers.solver, start});
  // Fused CG reads and writes 11 vectors. GMRES passes twice over, on average, half of its basis.
  const int vectors = method == Method::cg ? 11 : gmres_restart + 6;
  Row row = run.bench.compare(ours, a.product_bytes() + vectors * x.array().bytes(), rivals);
  if (row.seconds <= 0 || row.peer_seconds.value_or(1) <= 0)
    return {.notes = {"the machine is too busy: the longer solve took less time"}};
  row.method = solver.name();
  return run.judged(row, Task::iteration);
}

void iteration_suite(const Run& run) {
  if (run.is_square()) run.add("iteration", [&] { return time_iteration(run); });
}

/// The formats that suit each system. A user's matrix is tried in all.
const std::map<std::string_view, std::vector<Format>>& suited_formats() {
  using enum Format;
  static const std::map<std::string_view, std::vector<Format>> formats = {
      {dense_system, {dense}},
      {"heat", {csr, coo, hyb, mcsr}},
      {"reservoir", {ell, dia}},
      {"elasticity", {bcsr}},
      {file_size, {dense, csr, coo, ell, hyb, dia, bcsr, mcsr}}};
  return formats;
}

void formats_suite(const Run& run) {
  const Problem& problem = run.problem;
  const bool judged = problem.a.product_bytes() >= judged_bytes;
  for (const Format format : suited_formats().at(problem.size == file_size ? problem.size : problem.name)) {
    std::optional<double> conversion;
    run.add("format", [&] {
      const auto [a, time] = run.bench.time_on_copy(problem, [&](auto& copy) { copy.convert_to(format); });
      conversion = time;
      Row row = run.bench.product_beside_peer(problem, a, false);
      const bool vendor_lacks_it = format == Format::hyb || format == Format::dia || format == Format::mcsr ||
                                   (format == Format::ell && a.backend()->is_host());
      if (judged && row.ratio) row.goal = {*row.ratio, format_ratio};
      if (judged && vendor_lacks_it) row.goal = {row.bandwidth_share.value(), format_share};
      return row;
    });
    if (!conversion || format == Format::csr) continue;
    run.add("convert", [&] {
      const double products = *conversion / run.bench.product(problem, run.plain_csr()).seconds.value();
      Row row{.method = fmt::format("csr to {}", to_string(format)),
              .seconds = conversion,
              .notes = {fmt::format("{:.1f} products", products)}};
      if (judged) row.goal = {products, conversion_products, true};
      return row;
    });
  }
}

template <class T>
void time_scalar(const Run& run, const std::string& label) {
  run.add(label, [&] { return run.bench.product(run.problem, run.optimized<T>()); });
  run.add(label, [&] { return run.bench.product(run.problem, run.plain_csr<T>()); });
}

void scalars_suite(const Run& run) {
  time_scalar<float>(run, "float");
  time_scalar<std::complex<double>>(run, "complex");
}

std::vector<Suite>& suites() {
  static std::vector<Suite> all = {
      {"spmv", spmv_suite},
      {"iteration", iteration_suite},
      {"formats", formats_suite, [](const std::string& system) { return suited_formats().contains(system); }},
      {"scalars", scalars_suite},
      {"solve", solve_suite},
      {"memory", memory_suite},
      {"update", update_suite,
       [](const std::string& system) { return system == "heat" || system == "reservoir"; }},
      {"sequence", sequence_suite, [](const std::string& system) { return system == "reservoir"; }}};
  return all;
}

const Suite& find_suite(const std::string& name) { return *std::ranges::find(suites(), name, &Suite::name); }

}  // namespace

bool add_suite(const Suite& suite) {
  suites().push_back(suite);
  return true;
}

std::vector<std::string> suite_names() {
  std::vector<std::string> names;
  for (const Suite& suite : suites()) names.emplace_back(suite.name);
  names.emplace_back("dense");
  names.emplace_back("vectors");
  return names;
}

bool applies(const std::string& suite, const std::string& system) {
  const auto applies_to = find_suite(suite).applies_to;
  return applies_to ? applies_to(system) : system != dense_system;
}

void run_suite(const std::string& suite, const Bench& bench, const Problem& problem, Report& report) {
  find_suite(suite).measure({bench, problem, report});
}

}  // namespace krylith::bench
