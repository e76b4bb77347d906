// How a solve ended.
#pragma once

#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "krylith/solvers/multigrid/summary.hpp"

namespace krylith {

enum class Status {
  converged,        ///< b - A x was computed afresh, and met the tolerance
  iteration_limit,  ///< max_iterations ran out first
  breakdown,        ///< The method does not suit the system, as CG does not suit an indefinite one
  stagnation,       ///< The residual stopped falling
  rounding_limit,   ///< x is as good as this precision allows, but the tolerance asks for more
  not_finite,       ///< An infinity or NaN arose; x is the last finite iterate that was checked
  cancelled,        ///< The monitor returned false
  no_solution,      ///< The matrix is singular to working precision, and b is not in its range
  least_squares,    ///< From LSQR: b - A x misses the tolerance, but no other x makes it smaller
};

/// Whether the method or its preconditioner is to blame, so that another may do better.
inline bool has_failed(Status status) {
  return status == Status::breakdown || status == Status::stagnation || status == Status::not_finite;
}

/// The enumerator's name.
std::string_view to_string(Status status);

struct SolveOptions;

/// One method that solve() tried, starting from the best x of those before it.
struct Attempt {
  std::string method;
  std::string reason;   ///< Why it was chosen
  std::string outcome;  ///< Its status, or why it could not be set up
  int iterations = 0;
  double relative_residual = 0;
};

/// For a block of right-hand sides: the worst column's result, with the times of all.
struct [[nodiscard]] SolveResult {
  Status status = Status::iteration_limit;
  int iterations = 0;
  double relative_residual = 0;  ///< |b - A x| / |b|, computed afresh from the x that is returned
  double weighted_residual = 0;  ///< The same with each row divided by its largest entry; 0 if not tested
  double backward_error = 0;     ///< |W r| / (|x| + |W b|), given with Status::rounding_limit
  double normal_residual = 0;    ///< |A^H r| / (|A| |r|), from LSQR only
  std::vector<double>
      history;         ///< The method's own relative residual: first of the guess, then each iteration
  std::string method;  ///< Such as "cg + jacobi"
  std::optional<AmgSummary> multigrid;  ///< The hierarchy, if solve() built one
  double setup_seconds = 0;
  double solve_seconds = 0;
  // The rest comes from solve() and Solver only.
  std::vector<Attempt> attempts;
  std::shared_ptr<const SolveOptions> chosen;  ///< The options that repeat the last attempt
  enum class SetUp { fresh, kept, refreshed } set_up = SetUp::fresh;  ///< What became of the earlier solve's
  std::string saved_to;    ///< The folder that SolveOptions::save_failures filled for this solve
  std::string save_error;  ///< Or why it could not

  /// Whether x is what was asked for: a solution or, of LSQR, a least-squares solution.
  [[nodiscard]] bool converged() const {
    return status == Status::converged || status == Status::least_squares;
  }
  /// The JSON of `chosen`, which goes straight to the last attempt's method. Empty if there is none.
  [[nodiscard]] std::string configuration() const;
  /// A few lines on each attempt: why it was made, and how it ended.
  [[nodiscard]] std::string explanation() const;
};

std::ostream& operator<<(std::ostream& out, const SolveResult& result);

}  // namespace krylith
