// How Krylith solves each workload.
#pragma once

#include "krylith/solvers/automatic/solve.hpp"

namespace krylith::bench {

/// Every whole solve, ours or a peer's, ends at this plain relative residual.
inline constexpr double tolerance = 1e-8;

/// Multigrid's defaults, unless the table names the system.
SolveOptions configuration(std::string_view system, const LocalMatrix<double>& a);

/// Passes the coordinates on, if there are any.
AmgHints<double> hints_from(const LocalVector<double>& coordinates);

}  // namespace krylith::bench
