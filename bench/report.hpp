// The table of results. Rows are printed as they come, so that a run that is cut short still tells something.
#pragma once

#include <fstream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/targets.hpp"

namespace krylith::bench {

struct Goal {
  double score, bound;
  bool is_ceiling = false;

  [[nodiscard]] bool met() const { return is_ceiling ? score <= bound : score >= bound; }
};

/// A geometric mean of scores, and the least that it should be.
struct Mean {
  std::string name;
  double bound;
  bool operator<(const Mean& other) const { return name < other.name; }
};

struct Row {
  std::string method;  ///< Our layout, or our solver
  std::optional<double> seconds, bandwidth_share;
  std::string peer;
  std::optional<double> peer_seconds, ratio, recorded_seconds;
  std::optional<Goal> goal;
  std::vector<std::string> notes;
  bool in_mean = false;  ///< Its score counts towards `mean`.
  bool failed = false;   ///< On our side
  Mean mean = {"solve", mean_solve_ratio};
};

class Report {
 public:
  /// Prints the heading. Unless `tsv_path` is empty, that file gets the same cells.
  explicit Report(const std::string& tsv_path);

  void add(const std::string& suite, const std::string& system, const std::string& size, const Row& row);
  void print_summary();
  [[nodiscard]] bool has_failures() const { return failures_ > 0; }

 private:
  void print(const std::vector<std::string>& cells);

  std::ofstream tsv_;
  int goals_ = 0, met_ = 0, failures_ = 0;
  std::map<Mean, std::vector<double>> log_scores_;
};

}  // namespace krylith::bench
