#include "krylith/solvers/result.hpp"

#include <fmt/core.h>

#include <array>
#include <ostream>

#include "krylith/solvers/configuration/configuration.hpp"

namespace krylith {

std::string_view to_string(Status status) {
  constexpr std::array names = {"converged",  "iteration_limit", "breakdown",
                                "stagnation", "rounding_limit",  "not_finite",
                                "cancelled",  "no_solution",     "least_squares"};
  return names.at(static_cast<int>(status));
}

std::string SolveResult::configuration() const { return chosen ? to_json(*chosen) : ""; }

std::string SolveResult::explanation() const {
  std::string text;
  int number = 0;
  for (const Attempt& attempt : attempts) {
    text +=
        fmt::format("{}. {}\n   why: {}\n   outcome: {}, after {} iteration{}, relative residual {:.2e}\n",
                    ++number, attempt.method, attempt.reason, attempt.outcome, attempt.iterations,
                    attempt.iterations == 1 ? "" : "s", attempt.relative_residual);
  }
  return text;
}

std::ostream& operator<<(std::ostream& out, const SolveResult& result) {
  return out << fmt::format("{}: {} after {} iteration{}, relative residual {:.2e}", result.method,
                            to_string(result.status), result.iterations, result.iterations == 1 ? "" : "s",
                            result.relative_residual);
}

}  // namespace krylith
