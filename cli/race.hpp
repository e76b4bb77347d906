// Times configurations on one system, and cuts off those that cannot win.
#pragma once

#include <cmath>
#include <set>

#include "config.hpp"

namespace krylith::cli {

struct Run {
  SolveOptions options;
  std::string outcome;  ///< A status, "cut_off", or why it could not be set up
  bool converged = false;
  int iterations = 0;
  double seconds = 0;  ///< Set-up and solve
  double setup_seconds = 0;
};

class Race {
 public:
  using Solve = std::function<SolveResult(const SolveOptions&)>;

  /// A contender is timed `repeat` times, and its best time counts.
  Race(Solve solve, int repeat) : solve_(std::move(solve)), repeat_(repeat) {}

  /// Null if these options have run already, or are sure to lose. The first to enter has no limit, and its
  /// errors are thrown.
  const Run* enter(const SolveOptions& options);

  [[nodiscard]] const std::vector<Run>& runs() const { return runs_; }
  /// The fastest that converged, if any did.
  [[nodiscard]] const Run* leader() const { return leader_ ? &runs_[*leader_] : nullptr; }

 private:
  [[nodiscard]] Run time(const SolveOptions& options) const;
  [[nodiscard]] bool is_sure_to_lose(const SolveOptions& options) const;

  Solve solve_;
  int repeat_;
  std::vector<Run> runs_;
  std::set<std::string> entered_;
  std::optional<std::size_t> leader_;
  double limit_ = HUGE_VAL;  ///< In seconds
};

}  // namespace krylith::cli
