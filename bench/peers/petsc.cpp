// Runs petsc_main.cpp under mpiexec. Each sample is a new launch, since waiting MPI processes keep cores
// busy.
#include <fmt/core.h>

#include "bench/child.hpp"
#include "bench/peers/peers.hpp"

namespace krylith::bench {
namespace {

constexpr const char* cg = "-ksp_type cg -ksp_norm_type unpreconditioned";

std::string boomer(std::string_view prefix) {
  std::string options = fmt::format(" -{}pc_type hypre", prefix);
  for (const char* option :
       {"coarsen_type HMIS", "interp_type ext+i", "P_max 4", "agg_nl 1", "relax_type_down l1-Gauss-Seidel",
        "relax_type_up backward-l1-Gauss-Seidel", "no_CF"})
    options += fmt::format(" -{}pc_hypre_boomeramg_{}", prefix, option);
  return options;
}

/// The best that were found for each system. hypre's own defaults are several times slower.
std::string solve_options(const Problem& problem) {
  const std::string_view system = problem.workload();
  const std::string bicgstab = "-ksp_type bcgs -ksp_pc_side right";
  if (system == "convection") return bicgstab + " -pc_type bjacobi";
  std::string options = problem.a.clone().is_hermitian() ? cg : bicgstab;
  if (system == "graph") return options + " -pc_type jacobi";
  if (system == "stokes") {
    return "-ksp_type fgmres -pc_type fieldsplit -pc_fieldsplit_detect_saddle_point -pc_fieldsplit_type "
           "schur "
           "-pc_fieldsplit_schur_fact_type upper -pc_fieldsplit_schur_precondition selfp "
           "-fieldsplit_0_ksp_type preonly -fieldsplit_1_ksp_type preonly -fieldsplit_1_pc_type jacobi" +
           boomer("fieldsplit_0_");
  }
  // The plain residual would stop at once, with only the penalty rows right.
  if (system == "heat-penalty") options = "-ksp_type cg -ksp_norm_type preconditioned";
  if (system == "reservoir-sealed") options += " -pc_hypre_boomeramg_relax_type_coarse symmetric-SOR/Jacobi";
  options += boomer("");
  if (system.starts_with("heat")) options += " -pc_hypre_boomeramg_strong_threshold 0.5";
  if (system == "elasticity") options += " -matload_block_size 3";
  return options;
}

/// `task` is what the program takes after the files.
template <class Result>
std::function<Result()> launcher(const PeerMethod& method, const std::string& task) {
  const auto files = std::make_shared<SystemFiles>(method.problem);
  const std::string command =
      fmt::format("OMP_NUM_THREADS=1 UCX_TLS=self,sm {} -n {} {} {} {} {}", shell_word(KRYLITH_MPIEXEC),
                  method.one_process ? 1 : backend_info().processors, shell_word(KRYLITH_PETSC_PROGRAM),
                  files->arguments(), task, method.options);
  return [files, command] {
    const auto [first, second, third] = run_child(command);
    if constexpr (std::is_same_v<Result, PeerSolve>) {
      return PeerSolve{first, second, static_cast<int>(third)};
    } else {
      return Result{first, second, third};
    }
  };
}

std::function<PeerSolve()> iterate_as(const PeerMethod& method, Span span) {
  return launcher<PeerSolve>(method, fmt::format("iterate {} {}", span.few, span.many));
}

Trial jacobi_iterations(const Iterations& job) {
  const std::string method =
      job.method == Method::cg
          ? cg
          : fmt::format("-ksp_type gmres -ksp_pc_side right -ksp_gmres_restart {}", gmres_restart);
  const auto launch = iterate_as({job.problem, method + " -pc_type jacobi", false}, job.span);
  return {[launch] { return launch().seconds; }, launch().residual};
}

}  // namespace

void add_petsc(Peers& peers) {
  peers.solver = "petsc", peers.iterate = jacobi_iterations, peers.iterate_as = iterate_as;
  peers.solve = [](const Problem& problem) {
    return launcher<PeerSolve>(
        {problem, fmt::format("-ksp_rtol {} {}", tolerance, solve_options(problem)), false}, "solve");
  };
  peers.precondition = [](const PeerMethod& method) {
    return launcher<PeerPreconditioner>(method, "precondition");
  };
}

}  // namespace krylith::bench
