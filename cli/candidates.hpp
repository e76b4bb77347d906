// The configurations that krylith tune races. Each keeps the solver and the preconditioner that were named.
#pragma once

#include "krylith/solvers/automatic/plan.hpp"

namespace krylith::cli {

/// The plan's steps, and one of each kind of preconditioner; those that are slow to set up come last.
std::vector<SolveOptions> first_candidates(const Situation& situation, const SolveOptions& given);

/// Those that differ from the leader in one respect.
std::vector<SolveOptions> variants_of(const SolveOptions& leader, const Situation& situation,
                                      const SolveOptions& given);

}  // namespace krylith::cli
