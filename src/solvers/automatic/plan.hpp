// From the analysis of a matrix to the methods to try on it, in order.
#pragma once

#include <vector>

#include "krylith/base/analysis.hpp"
#include "krylith/solvers/automatic/options.hpp"
#include "krylith/solvers/krylov/iteration.hpp"

namespace krylith {

/// Up to here, a matrix stays in a CPU's cache, and factoring it takes less time than a user would notice.
inline constexpr Count small_entries = 500'000;

struct Step {
  SolveOptions options;  ///< With the solver and the preconditioner named
  std::string reason;
  Patience patience;
};

/// What a plan depends on besides the options.
struct Situation {
  Analysis analysis;
  bool on_host = true;
  bool has_modes = false;             ///< The caller gave coordinates or a near-null space
  bool is_complex_symmetric = false;  ///< It equals its plain transpose, and is not Hermitian
};

/// Never empty. What the options name stays as it is in every step.
std::vector<Step> make_plan(const Situation& situation, const SolveOptions& options);

/// For nested options: the first step's preconditioner, with their own solver.
SolveOptions complete(const Situation& situation, const SolveOptions& options);

}  // namespace krylith
