#include "krylith/solvers/automatic/plan.hpp"

#include <fmt/format.h>

#include <cmath>

#include "krylith/solvers/krylov/traits.hpp"

namespace krylith {
namespace {

using enum Preconditioner;

class Planner {
 public:
  Planner(const Situation& situation, const SolveOptions& given) : situation_(situation), given_(given) {
    if (given.preconditioner != automatic) {
      plan_for_named_preconditioner();
      return;
    }
    if (given.solver == Method::lsqr) {
      add(Method::lsqr, none, "with no preconditioner, it finds the shortest of the best x", {});
      return;
    }
    if (is_definite_ || is_diffusive_) {
      plan_for_diffusion();
    } else if (is_saddle_point_) {
      plan_for_saddle_point();
    } else if (a_.zero_diagonals == 0 && a_.entries > small_entries) {
      add(general_method(), jacobi, "the diagonal is full, and Jacobi costs nothing to try", {40, 1000});
    }
    plan_last_resorts();
  }

  std::vector<Step> steps;

 private:
  /// The named solver replaces the step's own.
  SolveOptions& add(Method method, Preconditioner preconditioner, std::string reason, Patience patience) {
    SolveOptions options = given_;
    if (options.solver == Method::automatic) options.solver = method;
    options.preconditioner = preconditioner;
    if (preconditioner == schur && needs_symmetry(options.solver)) options.schur.form = SchurForm::diagonal;
    // Residuals of rows that are far apart in size say little about each other.
    if (!options.iteration.scale_rows)
      options.iteration.scale_rows = may_scale_rows(options.solver) && a_.largest_row > 1e4 * a_.smallest_row;
    return steps.emplace_back(Step{std::move(options), std::move(reason), patience}).options;
  }

  void set_restart(SolveOptions& options, int restart) const {
    if (given_.iteration.restart == IterationOptions().restart && given_.solver == Method::automatic)
      options.iteration.restart = restart;
  }

  [[nodiscard]] Method general_method() const {
    return is_symmetric_ ? Method::minres : situation_.is_complex_symmetric ? Method::cocg : Method::bicgstab;
  }

  void plan_for_named_preconditioner() {
    const Preconditioner named = given_.preconditioner;
    if (given_.solver != Method::automatic) {
      add(given_.solver, named, "it was asked for", {});
      return;
    }
    if (is_definite_ && keeps_symmetry(given_)) add(Method::cg, named, std::string(definite_reason()), {});
    if (is_symmetric_ && (named == none || named == jacobi))
      add(Method::minres, named, "the matrix is symmetric, but may be indefinite", {});
    if (situation_.is_complex_symmetric && (named == none || named == jacobi || named == ilu))
      add(Method::cocg, named, "the matrix equals its plain transpose", {});
    if (keeps_symmetry(given_))
      add(Method::bicgstab, named, "it suits any matrix, and needs little memory", {});
    add(Method::gmres, named, "its residual never rises", {});
  }

  [[nodiscard]] std::string_view definite_reason() const {
    return a_.symmetry == Symmetry::dirichlet
               ? "the matrix is symmetric but for its Dirichlet rows, and its diagonal has one sign"
               : "the matrix is symmetric, and its diagonal has one sign";
  }

  /// Information crosses one coupling an iteration, and contrasts and coupled fields slow it further.
  [[nodiscard]] double jacobi_iterations() const {
    if (a_.strongly_dominant_rows >= 0.99 * a_.rows) return 30;
    const double unruly = a_.opposed_rows >= 0.99 * a_.rows ? 1 : 2;
    // A numbering can hide a mesh's diameter, as when a finite-element code puts all vertices before all
    // edges.
    const bool is_mesh = a_.longest_row < 200 && a_.zero_sum_rows >= 0.7 * a_.rows;
    return 3.6 * std::max({a_.diameter, is_mesh ? std::cbrt(a_.rows) : 0, 3.0}) * (1 + 2 * a_.row_spread) *
           unruly * a_.block_size;
  }

  /// A whole solve by multigrid, in Jacobi iterations. Those are cheapest on a stencil, and in a cache.
  [[nodiscard]] double multigrid_cost() const {
    const double cost = !is_stencil_                  ? (situation_.on_host ? 170 : 250)
                        : a_.entries <= small_entries ? 400
                                                      : 280;
    return is_symmetric_ ? cost : 0.8 * cost;
  }

  [[nodiscard]] AmgOptions fast_multigrid() const {
    if (given_.amg != AmgOptions()) return given_.amg;
    if (needs_fixed_preconditioner(given_.solver)) return {};  // Unsmoothed aggregates take a K-cycle.
    if (!is_symmetric_ && !situation_.has_modes)
      return {.coarsening = Coarsening::pairwise, .smoother = {.sweeps = situation_.on_host ? 2 : 1}};
    // Smoothing the aggregates costs more than it saves on blocks, and on a CPU unless contrasts need it.
    const bool has_contrasts = is_stencil_ && a_.row_spread > 0.5;
    if (a_.block_size > 1 || situation_.has_modes || (situation_.on_host && !has_contrasts))
      return {.coarsening = Coarsening::aggregation, .smoother = {.sweeps = 1}};
    return situation_.on_host ? AmgOptions{.strength_threshold = 0.1} : AmgOptions{};
  }

  /// Adds Jacobi or a polynomial, if either should cost less than multigrid.
  void plan_without_hierarchy(Method method, double expected, double rival, const std::string& reason) {
    // Only on a stencil is a product in single precision much cheaper than a whole iteration.
    const double polynomial_cost =
        is_stencil_ && a_.entries > small_entries / 5 ? 50 + 0.45 * expected : HUGE_VAL;
    if (std::min(expected, polynomial_cost) > rival) return;
    const Patience patience{std::max(32, static_cast<int>(expected)), 2 * static_cast<int>(rival)};
    if (expected <= polynomial_cost) {
      // Dividing by a constant changes nothing but the traffic.
      const bool is_level = is_definite_ && a_.dominant_rows == a_.rows && a_.fixed_rows == 0 &&
                            a_.largest_row <= 1.01 * a_.smallest_row;
      add(situation_.is_complex_symmetric ? Method::cocg : method, is_level ? none : jacobi, reason,
          patience);
      return;
    }
    PolynomialOptions polynomial = given_.polynomial;
    if (polynomial == PolynomialOptions() && (expected > 200 || !is_definite_)) polynomial.sweeps = 16;
    add(method, is_definite_ ? chebyshev : neumann,
        fmt::format("{}; a polynomial, as {:.0f}", reason, polynomial_cost),
        {std::max(patience.grace / polynomial.sweeps, 12), patience.allowance / polynomial.sweeps})
        .polynomial = polynomial;
  }

  void plan_for_diffusion() {
    const double expected = jacobi_iterations(), cost = multigrid_cost();
    const std::string estimate =
        fmt::format("{}; Jacobi should take about {:.0f} iterations, and multigrid cost as much as {:.0f}",
                    is_definite_ ? definite_reason() : "the matrix is not symmetric, but its diagonal leads",
                    expected, cost);
    plan_without_hierarchy(is_definite_ ? Method::cg : Method::bicgstab, expected, cost, estimate);

    SolveOptions& fast =
        add(is_definite_ ? Method::cg : Method::fgmres, amg,
            steps.empty() ? estimate : "multigrid is the stronger preconditioner", {48, 200});
    fast.amg = fast_multigrid();
    // A K-cycle leaves GMRES little to remember. On a GPU, each restart is a wait.
    if (!is_definite_) set_restart(fast, situation_.on_host ? 2 : 8);
    if (situation_.is_complex_symmetric && steps.front().options.solver != Method::cocg) {
      add(Method::cocg, jacobi, "the matrix equals its plain transpose, and multigrid does not suit waves",
          {static_cast<int>(std::min(expected, 2000.0)), 4000});
    }
    add(is_definite_ ? Method::cg : Method::gmres, amg,
        "multigrid in full precision, with its sturdiest options",
        {64, a_.entries > small_entries ? 1000 : 300})
        .amg.reduced_precision = false;
    if (a_.entries <= small_entries || needs_symmetry(given_.solver)) return;
    if (is_definite_) add(Method::gmres, amg, "GMRES does not need the matrix to be definite", {60, 500});
    add(Method::bicgstab, ilu, "an incomplete factorisation does not need smooth errors", {100, 1000});
  }

  void plan_for_saddle_point() {
    const std::string kind =
        a_.has_zero_block ? "a block of the diagonal is zero" : "the diagonal has both signs";
    // Where the first block is well conditioned, as in Darcy flow, the complement is the one that is like
    // diffusion.
    const bool easy_primary = a_.zero_sum_rows - a_.zero_diagonals < (a_.rows - a_.zero_diagonals) / 4;
    for (const bool strong : {easy_primary, !easy_primary}) {
      SolveOptions& options =
          add(Method::gmres, schur,
              kind + (strong ? "; the Schur complement gets multigrid"
                             : "; the Schur complement gets Jacobi, as suits Stokes flow"),
              {60, 300});
      if (!strong) set_restart(options, 18);
      // Multigrid already rounds to single precision, so the basis loses little by doing the same.
      if (!options.iteration.compressed_basis && a_.entries > small_entries)
        options.iteration.compressed_basis = true;
      // Each outer iteration costs so much that a fuller prolongator pays.
      if (!options.schur.primary.get())
        options.schur.primary =
            SolveOptions{.preconditioner = amg,
                         .amg = given_.amg != AmgOptions() ? given_.amg : AmgOptions{.max_interpolation = 6}};
      if (!options.schur.complement.get())
        options.schur.complement = SolveOptions{.preconditioner = strong ? amg : jacobi};
    }
  }

  void plan_last_resorts() {
    const bool is_large = a_.entries > 10 * small_entries;
    const bool may_factor = given_.direct.allowed && given_.solver == Method::automatic;
    if (!needs_symmetry(given_.solver)) {
      set_restart(
          add(Method::gmres, ilut, "with a matching and pivoting, ILUT suits most matrices", {60, 300}), 60);
      SolveOptions& accurate = add(Method::gmres, ilut, "more fill makes ILUT more accurate",
                                   may_factor && !is_large ? Patience{60, 300} : Patience{200, 2000});
      accurate.ilut.drop_tolerance /= 1000;
      if (accurate.ilut.max_fill <= 10) accurate.ilut.max_fill *= 2;
      set_restart(accurate, is_large || may_factor ? 60 : 200);
    }
    if (may_factor) add(Method::gmres, direct, "no iterative method converged", {16, 100});
    set_restart(add(is_symmetric_ ? Method::minres : Method::gmres, jacobi,
                    "it is slow, but needs little of a matrix", {}),
                is_large ? 50 : 200);
  }

  const Situation& situation_;
  const SolveOptions& given_;
  const Analysis& a_ = situation_.analysis;
  const bool is_stencil_ = a_.longest_row <= 9;
  const bool is_symmetric_ = a_.symmetry != Symmetry::none;
  const bool is_definite_ = is_symmetric_ && a_.diagonal_has_one_sign();
  const bool is_diffusive_ =
      a_.zero_diagonals == 0 &&
      (a_.dominant_rows >= 0.9 * a_.rows || (a_.opposed_rows >= 0.9 * a_.rows && a_.diagonal_has_one_sign()));
  const bool is_saddle_point_ = (a_.has_zero_block && a_.zero_diagonals <= a_.rows / 2) ||
                                (is_symmetric_ && a_.positive_diagonals > 0 && a_.negative_diagonals > 0);
};

}  // namespace

std::vector<Step> make_plan(const Situation& situation, const SolveOptions& options) {
  return Planner(situation, options).steps;
}

SolveOptions complete(const Situation& situation, const SolveOptions& options) {
  SolveOptions completed = make_plan(situation, options).front().options;
  completed.solver = options.solver;
  return completed;
}

}  // namespace krylith
