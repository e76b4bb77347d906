// The suite that times each solver's iteration, and each preconditioner's set-up and application.
#include <cmath>
#include <deque>

#include "bench/run.hpp"
#include "bench/suites.hpp"
#include "krylith/kernels/epilogue.hpp"
#include "krylith/solvers/automatic/factory.hpp"
#include "krylith/solvers/configuration/configuration.hpp"
#include "krylith/solvers/krylov/method.hpp"
#include "krylith/solvers/krylov/solver.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith::bench {
namespace {

constexpr double least_ratio = 1, mean_ratio = 1.5;

enum class Kind { definite, general };
using enum Kind;

struct Entry {
  std::string label;
  Kind system;
  std::string
      ours;  ///< As JSON. With a solver, its iteration is timed, with Jacobi unless they say otherwise.
  std::string petsc = {};    ///< Empty if PETSc does not have the method
  bool one_process = false;  ///< On more, PETSc's is another method.
};

std::vector<Entry> entries() {
  const std::string plain = " -pc_type jacobi -ksp_norm_type unpreconditioned",
                    right = plain + " -ksp_pc_side right";
  const std::string schwarz = "-pc_type asm -pc_asm_blocks 16 -sub_pc_type ilu";
  return {
      {"cg", definite, R"({"solver": "cg"})", "-ksp_type cg" + plain},
      {"fcg", definite, R"({"solver": "fcg"})", "-ksp_type fcg -ksp_fcg_mmax 1" + plain},
      {"pipelined-cg", definite, R"({"solver": "pipelined-cg"})", "-ksp_type pipecg" + plain},
      {"deflated-cg", definite, R"({"solver": "deflated-cg"})"},
      {"cr", definite, R"({"solver": "cr"})", "-ksp_type cr -pc_type jacobi"},
      {"minres", definite, R"({"solver": "minres"})", "-ksp_type minres -pc_type jacobi"},
      {"cocg", definite, R"({"solver": "cocg"})", "-ksp_type cg" + plain},
      {"chebyshev", definite,
       R"({"solver": "chebyshev", "iteration": {"smallest_eigenvalue": 0.001, "largest_eigenvalue": 2}})",
       "-ksp_type chebyshev -ksp_chebyshev_eigenvalues 0.001,2" + plain},
      {"richardson", general, R"({"solver": "richardson", "iteration": {"damping": 0.8}})",
       "-ksp_type richardson -ksp_richardson_scale 0.8" + plain},
      {"bicgstab", general, R"({"solver": "bicgstab"})", "-ksp_type bcgs" + right},
      {"bicgstab-l", general, R"({"solver": "bicgstab-l", "preconditioner": "none"})",
       "-ksp_type bcgsl -ksp_bcgsl_ell 2 -pc_type none"},
      {"qmrcgstab", general, R"({"solver": "qmrcgstab"})", "-ksp_type qmrcgs" + right},
      {"idr", general, R"({"solver": "idr"})"},
      {"gmres", general, R"({"solver": "gmres"})", "-ksp_type gmres" + right},
      {"gmres-compressed", general, R"({"solver": "gmres", "iteration": {"compressed_basis": true}})",
       "-ksp_type gmres" + right},
      {"fgmres", general, R"({"solver": "fgmres"})", "-ksp_type fgmres" + right},
      {"lsqr", general, R"({"solver": "lsqr", "preconditioner": "none"})", "-ksp_type lsqr -pc_type none"},

      {"jacobi", definite, R"({"preconditioner": "jacobi"})", "-pc_type jacobi"},
      {"polynomial", definite, R"({"preconditioner": "chebyshev"})"},
      {"neumann", general, R"({"preconditioner": "neumann"})"},
      {"amg", definite, R"({"preconditioner": "amg"})", "-pc_type gamg"},
      {"ilu", general, R"({"preconditioner": "ilu"})", "-pc_type ilu", true},
      {"ilu1", general, R"({"preconditioner": "ilu", "ilu": {"levels": 1}})",
       "-pc_type ilu -pc_factor_levels 1", true},
      {"ic", definite, R"({"preconditioner": "ic"})", "-pc_type icc", true},
      {"multicolor-ilu", general, R"({"preconditioner": "multicolor-ilu"})"},
      {"fixed-point-ilu", general, R"({"preconditioner": "fixed-point-ilu"})"},
      {"ilut", general, R"({"preconditioner": "ilut", "ilut": {"pivot": false}})"},
      {"block-jacobi", definite, R"({"preconditioner": "block-jacobi", "block_jacobi": {"block_size": 4}})",
       "-pc_type pbjacobi -matload_block_size 4"},
      {"gauss-seidel", general, R"({"preconditioner": "gauss-seidel"})", "-pc_type sor -pc_sor_local_forward",
       true},
      {"sgs", definite, R"({"preconditioner": "sgs"})", "-pc_type sor", true},
      {"multicolor-gs", general, R"({"preconditioner": "multicolor-gauss-seidel"})"},
      {"multicolor-sgs", definite, R"({"preconditioner": "multicolor-sgs"})"},
      {"fsai", definite, R"({"preconditioner": "fsai"})"},
      {"spai", general, R"({"preconditioner": "spai"})"},
      {"schwarz", definite, R"({"preconditioner": "schwarz", "schwarz": {"subdomains": 16}})",
       schwarz + " -pc_asm_type basic"},
      {"ras", general, R"({"preconditioner": "ras", "schwarz": {"subdomains": 16}})", schwarz},
      {"multi-elimination", general, R"({"preconditioner": "multi-elimination"})"},
      {"field-split", general,
       R"({"preconditioner": "field-split", "field_split": {"layout": {"count": 2},
           "first": {"preconditioner": "jacobi"}, "others": {"preconditioner": "jacobi"}}})",
       "-pc_type fieldsplit -matload_block_size 2 -fieldsplit_pc_type jacobi"},
      {"schur", general, R"({"preconditioner": "schur", "schur": {"split": 16384}})"},
      {"cpr", general, R"({"preconditioner": "cpr", "cpr": {"cells": {"block_size": 2}}})"},
      {"mixed-precision", definite, R"({"preconditioner": "mixed-precision"})"},
  };
}

Row compare(const Run& run, const Entry& entry, const Sampler& ours,
            const std::function<Sampler()>& start_peer) {
  const Peers& peers = run.bench.peers();
  std::vector<Rival> rivals;
  if (peers.iterate_as && !entry.petsc.empty())
    rivals.push_back({peers.solver + (entry.one_process ? " x 1" : ""), start_peer});
  Row row = run.bench.compare(ours, 0, rivals);
  if (row.seconds <= 0 || row.peer_seconds.value_or(1) <= 0)
    row = {.notes = {"the machine is too busy: the longer solve took less time"}};
  if (row.ratio) row.goal = {*row.ratio, least_ratio};
  row.method = entry.label, row.in_mean = true, row.mean = {"catalogue", mean_ratio};
  return row;
}

Row time_iteration(const Run& run, const Entry& entry, SolveOptions options) {
  const Problem& problem = run.problem;
  const LocalMatrix<double> a = run.optimized();
  if (options.preconditioner == Preconditioner::automatic) options.preconditioner = Preconditioner::jacobi;
  options.iteration.relative_tolerance = 0, options.iteration.weighted_test = false;
  KrylovSolver<double> solver(options.solver, a, make_preconditioner(a, options).get(), options.iteration);
  // Whole cycles of each method lie between the two counts.
  const int restart = options.iteration.restart;
  const bool restarts = options.solver == Method::gmres || options.solver == Method::fgmres;
  const Span span = restarts ? Span{restart, 2 * restart} : Span{10, 30};
  LocalVector<double> x = problem.b.clone();
  double residual = 0, their_residual = 0;
  const auto solve = [&](int iterations) {
    solver.options().max_iterations = iterations;
    x.fill(0);
    const SolveResult result = solver.solve(problem.b, x);
    if (result.iterations != iterations)
      fail<Error>("{} after {} of {} iterations", to_string(result.status), result.iterations, iterations);
    residual = result.relative_residual;
  };
  const Sampler ours = per_iteration(solve, span, run.bench.wait());

  const Peers& peers = run.bench.peers();
  const auto start = [&]() -> Sampler {
    return [&, launch = peers.iterate_as({problem, entry.petsc, entry.one_process}, span)] {
      const PeerSolve theirs = launch();
      if (theirs.iterations < span.many) fail<Error>("it stopped after {} iterations", theirs.iterations);
      their_residual = theirs.residual;
      return theirs.seconds;
    };
  };
  Row row = compare(run, entry, ours, start);
  if (row.ratio)
    row.notes.push_back(fmt::format("residual {:.2e}, the peer's {:.2e}", residual, their_residual));
  return row;
}

/// Gives back, in order, the samples that were taken beside others.
Sampler replayed(std::deque<double> samples) {
  return [samples]() mutable {
    if (samples.empty()) throw Error("no sample");
    const double first = samples.front();
    samples.pop_front();
    return first;
  };
}

/// A set-up lasts until the first application is done, since both sides leave some work until then.
void time_preconditioner(const Run& run, const Entry& entry, const SolveOptions& options) {
  const Problem& problem = run.problem;
  const Peers& peers = run.bench.peers();
  LocalVector<double> y = problem.b.clone();
  std::deque<double> our_applications, their_applications;
  double their_gain = 0;
  const Sampler ours = [&] {
    Work apply;
    const double time = second_run([&] {
      apply = nullptr;
      const LocalMatrix<double> a = problem.a.clone();
      const Work set_up = [&] {
        const OperatorPtr<double> m = make_preconditioner(a, options);
        apply = [&, product = multiplier(m, m->prepare(max_index))] { product(problem.b.data(), {.y = y}); };
        apply();
      };
      return seconds(set_up, run.bench.wait());
    });
    our_applications.push_back(repeated(apply, run.bench.wait())());
    return time;
  };
  const auto start = [&]() -> Sampler {
    return [&, launch = peers.precondition({problem, entry.petsc, entry.one_process})] {
      const PeerPreconditioner theirs = launch();
      their_applications.push_back(theirs.apply_seconds), their_gain = theirs.gain;
      return theirs.set_up_seconds;
    };
  };
  run.add("set-up", [&] { return compare(run, entry, ours, start); });
  if (our_applications.empty()) return;
  run.add("apply", [&] {
    Row row = compare(run, entry, replayed(our_applications), [&] { return replayed(their_applications); });
    const double gain = y.norm() / problem.b.norm();
    if (!std::isnormal(gain)) fail<Error>("|M b| / |b| is {}", gain);
    if (row.ratio) row.notes.push_back(fmt::format("|M b| is {:.3f} of the peer's", gain / their_gain));
    return row;
  });
}

void catalogue_suite(const Run& run) {
  if (!run.is_square()) return;
  const Kind kind = run.problem.a.clone().is_hermitian() ? definite : general;
  for (const Entry& entry : entries()) {
    if (entry.system != kind || !run.bench.wants(entry.label)) continue;
    const SolveOptions options = parse_options(entry.ours);
    if (options.solver == Method::automatic) {
      time_preconditioner(run, entry, options);
    } else {
      run.add("iterate", [&] { return time_iteration(run, entry, options); });
    }
  }
}

const bool added = add_suite({"catalogue", catalogue_suite, [](const std::string& system) {
                                return system == "reservoir" || system == "convection";
                              }});

}  // namespace
}  // namespace krylith::bench
