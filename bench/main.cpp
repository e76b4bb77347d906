// krylith-bench: times Krylith beside its peers. See README.md for the method.
#include <fmt/core.h>
#include <omp.h>

#include <CLI/CLI.hpp>

#include "bench/peers/dense.hpp"
#include "bench/rows.hpp"
#include "bench/suites.hpp"
#include "workloads/workloads.hpp"

namespace krylith::bench {
namespace {

struct Options {
  std::string backend = "auto", tsv;
  std::vector<std::string> suites = suite_names(), systems, sizes, methods, files;
  RowChoice rows;
  std::uint64_t seed = 1;
  int threads = 0, rounds = 7;
  bool no_peers = false;
};

std::vector<std::string> system_names(bool with_extras) {
  std::vector<std::string> names;
  for (const auto& description : workloads::catalogue())
    if (with_extras || !description.is_extra) names.emplace_back(description.name);
  names.emplace_back(dense_system);
  return names;
}

void declare(CLI::App& app, Options& options) {
  const auto list = [&](const char* name, std::vector<std::string>& values, const char* help) {
    return app.add_option(name, values, help)->delimiter(',')->allow_extra_args(false);
  };
  app.add_option("matrix", options.files, "Real matrices of your own, in place of the model systems")
      ->check(CLI::ExistingFile);
  app.add_option("--backend", options.backend, "auto, host, gpu or gpu:N")
      ->envname("KRYLITH_BACKEND")
      ->capture_default_str();
  list("--suites", options.suites, "By default all")->check(CLI::IsMember(suite_names()));
  list("--systems", options.systems, "By default the six standard ones, and dense")
      ->check(CLI::IsMember(system_names(true)));
  list("--sizes", options.sizes,
       "Names, or points along an edge. By default small and medium, and on a GPU large")
      ->check(CLI::IsMember({"small", "medium", "large"}) | CLI::Range(2, 46340));
  list("--methods", options.methods, "Rows of the catalogue suite. By default all");
  list("--rows", options.rows.texts, "Of vectors and dense, only the rows whose label contains one of these");
  app.add_option("--seed", options.seed, "Of the model systems")->capture_default_str();
  app.add_option("--threads", options.threads, "On the host, for all sides. By default every core")
      ->check(CLI::Range(1, 4096));
  app.add_option("--rounds", options.rounds, "Samples behind each median")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  app.add_flag("--no-peers", options.no_peers, "Time Krylith alone");
  app.add_option("--tsv", options.tsv, "Also write the table to this file");
}

Peers find_peers() {
  Peers peers;
#ifdef KRYLITH_BENCH_CUDA
  if (backend_info().name == "gpu") peers = cuda_peers(backend_info().device), peers.dense = cuda_dense;
#endif
  if (!accelerator()->is_host()) return peers;
  peers.dense = openblas_dense;
#ifdef KRYLITH_BENCH_MKL
  peers.products = mkl_products;
#endif
#ifdef KRYLITH_PETSC_PROGRAM
  add_petsc(peers);
#endif
  return peers;
}

int run(Options options) {
  if (options.threads > 0) omp_set_num_threads(options.threads);
  set_backend(options.backend, {.threads = options.threads});
  if (options.systems.empty() && options.files.empty()) options.systems = system_names(false);
  if (options.sizes.empty()) {
    options.sizes = {"small", "medium"};
    if (!accelerator()->is_host()) options.sizes.emplace_back("large");
  }

  const Bench bench(options.no_peers ? Peers{} : find_peers(), options.rounds, options.methods);
  const BackendInfo info = backend_info();
  fmt::print("{}: {}, {} processors, copies {:.0f} GB/s\n", info.name, info.description, info.processors,
             bench.copy_bandwidth() / 1e9);
  if (!options.no_peers && !bench.peers().products) fmt::print("This build has no peer for products.\n");
  if (!options.no_peers && !bench.peers().iterate) fmt::print("This build has no peer for iterations.\n");

  Report report(options.tsv);
  if (std::erase(options.suites, "dense") > 0 && std::ranges::count(options.systems, dense_system) > 0)
    dense_suite(bench, options.rows, report);
  if (std::erase(options.suites, "vectors") > 0 && options.files.empty())
    vectors_suite(bench, !options.no_peers, options.rows, report);
  for (const std::string& size : options.sizes)
    for (const std::string& system : options.systems) {
      std::optional<Problem> problem;
      for (const std::string& suite : options.suites) {
        if (!applies(suite, system)) continue;
        if (!problem) problem = generate_problem(system, size, options.seed);
        run_suite(suite, bench, *problem, report);
      }
    }
  for (const std::string& file : options.files) {
    const Problem problem = read_problem(file, options.seed);
    for (const std::string& suite : options.suites) run_suite(suite, bench, problem, report);
  }
  report.print_summary();
  return report.has_failures() ? 1 : 0;
}

}  // namespace
}  // namespace krylith::bench

int main(int argc, char** argv) try {
  CLI::App app("Times Krylith beside cuSPARSE and cuBLAS on a GPU, or MKL and PETSc on the host.");
  krylith::bench::Options options;
  krylith::bench::declare(app, options);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return krylith::bench::run(options);
} catch (const std::exception& error) {
  std::fprintf(stderr, "krylith-bench: %s\n", error.what());
  return 2;
}
