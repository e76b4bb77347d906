// The table of results. Rows are printed as they come, so that a run that is cut short still tells something.
#pragma once

#include <fstream>
#include <optional>
#include <string>
#include <vector>

namespace krylith::bench {

struct Goal {
  double score, bound;
  bool is_ceiling = false;

  [[nodiscard]] bool met() const { return is_ceiling ? score <= bound : score >= bound; }
};

struct Row {
  std::string method;  ///< Our layout, or our solver
  std::optional<double> seconds, bandwidth_share;
  std::string peer;
  std::optional<double> peer_seconds, ratio, recorded_seconds;
  std::optional<Goal> goal;
  std::vector<std::string> notes;
  bool in_mean = false;  ///< Its score counts towards the geometric mean of the whole solves.
  bool failed = false;   ///< On our side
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
  int goals_ = 0, met_ = 0, failures_ = 0, mean_rows_ = 0;
  double log_scores_ = 0;
};

}  // namespace krylith::bench
