#include "candidates.hpp"

#include <algorithm>

#include "krylith/solvers/configuration/configuration.hpp"

namespace krylith::cli {
namespace {

using enum Preconditioner;

bool restarts(const SolveOptions& options) {
  return options.solver == Method::gmres || options.solver == Method::fgmres;
}

struct Candidates {
  /// The plan fills in what is still automatic.
  void add(SolveOptions options) {
    if (given.solver != Method::automatic) options.solver = given.solver;
    if (given.preconditioner != automatic && options.preconditioner != given.preconditioner) return;
    if (options.preconditioner == direct && !given.direct.allowed && given.preconditioner != direct) return;
    if (options.preconditioner == amg && options.amg.coarsening == Coarsening::classical &&
        situation.has_modes)
      return;
    options.iteration.scale_rows = given.iteration.scale_rows;
    SolveOptions& added = list.emplace_back(make_plan(situation, options).front().options);
    if (!restarts(added)) added.iteration.restart = given.iteration.restart;  // Or it would run twice.
  }

  void vary(const SolveOptions& base, std::string_view name, std::initializer_list<std::string_view> values) {
    for (const std::string_view value : values) {
      SolveOptions options = base;
      set_option(options, name, value);
      add(options);
    }
  }

  const Situation& situation;
  const SolveOptions& given;
  std::vector<SolveOptions> list = {};
};

}  // namespace

std::vector<SolveOptions> first_candidates(const Situation& situation, const SolveOptions& given) {
  Candidates candidates{situation, given};
  for (const Step& step : make_plan(situation, given)) candidates.add(step.options);
  candidates.vary(given, "preconditioner", {"jacobi", "ilu", "ilut", "direct"});
  const Analysis& a = situation.analysis;
  if (a.zero_diagonals == 0) {
    candidates.vary(given, "preconditioner", {a.symmetry == Symmetry::none ? "neumann" : "chebyshev"});
    SolveOptions multigrid = given;
    multigrid.preconditioner = amg;
    // K-cycles vary, which BiCGStab and GMRES do not allow for.
    if (make_plan(situation, multigrid).front().options.solver != Method::cg)
      multigrid.solver = Method::fgmres;
    candidates.vary(multigrid, "amg.coarsening",
                    {"smoothed_aggregation", "aggregation", "pairwise", "classical"});
  }
  // No monitor can cut a set-up short, so these should meet the best time that there is.
  for (const Preconditioner slow : {ilut, direct}) {
    std::stable_partition(candidates.list.begin(), candidates.list.end(),
                          [&](const SolveOptions& options) { return options.preconditioner != slow; });
  }
  return candidates.list;
}

std::vector<SolveOptions> variants_of(const SolveOptions& leader, const Situation& situation,
                                      const SolveOptions& given) {
  Candidates candidates{situation, given};
  const Preconditioner used = leader.preconditioner;
  if (used == automatic || used == direct) return {};
  if (situation.analysis.symmetry != Symmetry::none && used != ilut) {
    if (situation.analysis.diagonal_has_one_sign()) candidates.vary(leader, "solver", {"cg"});
    candidates.vary(leader, "solver", {"minres"});
  }
  candidates.vary(leader, "solver", {"bicgstab", used == amg ? "fgmres" : "gmres"});
  if (restarts(leader)) candidates.vary(leader, "iteration.restart", {"10", "30", "100"});
  if (used == amg) {
    candidates.vary(leader, "amg.smoother.sweeps", {"1", "2", "3"});
    candidates.vary(leader, "amg.smoother.kind", {"l1_jacobi", "gauss_seidel"});
    candidates.vary(leader, "amg.strength_threshold", {"0.05", "0.25", "0.5"});
    if (leader.amg.coarsening == Coarsening::classical)
      candidates.vary(leader, "amg.aggressive_levels", {"0", "1"});
  } else if (used == chebyshev || used == neumann) {
    candidates.vary(leader, "polynomial.sweeps", {"4", "8", "16"});
  } else if (used == ilut) {
    candidates.vary(leader, "ilut.drop_tolerance", {"1e-2", "1e-3", "1e-4"});
    candidates.vary(leader, "ilut.reorder", {"true", "false"});
  } else if (used == schur) {
    candidates.vary(leader, "schur.form", {"triangular", "diagonal"});
    candidates.vary(leader, "schur.primary.preconditioner", {"jacobi", "amg"});
    candidates.vary(leader, "schur.complement.preconditioner", {"jacobi", "amg"});
  }
  return candidates.list;
}

}  // namespace krylith::cli
