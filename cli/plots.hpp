// What --plot draws. The size of a drawing is bounded, whatever that of the matrix or the solve.
#pragma once

#include "krylith/solvers/result.hpp"
#include "krylith/utils/types.hpp"

namespace krylith::cli {

/// Of compressed rows on the host.
void plot_pattern(const std::string& file, std::string_view title, Index cols,
                  const std::vector<Count>& offsets, const Index* columns);

void plot_convergence(const std::string& file, std::string_view title, const SolveResult& result);

}  // namespace krylith::cli
