// What to tell someone whose solve has not converged.
#pragma once

#include "krylith/solvers/automatic/options.hpp"
#include "krylith/solvers/result.hpp"

namespace krylith::cli {

struct Advice {
  std::string cause, remedy;
};

/// Empty for a solve that converged. The options are the user's.
Advice advise(const SolveResult& result, const SolveOptions& options);

}  // namespace krylith::cli
