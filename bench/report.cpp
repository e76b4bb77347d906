#include "bench/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <cmath>
#include <numeric>

#include "krylith/utils/fail.hpp"

namespace krylith::bench {
namespace {

struct Column {
  const char* title;
  int width;  ///< Negative aligns to the left, as in printf.
};

constexpr std::array<Column, 14> columns = {{{"suite", -9},
                                             {"system", -13},
                                             {"size", -6},
                                             {"ours", -17},
                                             {"us", 10},
                                             {"bw%", 4},
                                             {"peer", -13},
                                             {"peer_us", 10},
                                             {"ratio", 5},
                                             {"h100_us", 8},
                                             {"score", 7},
                                             {"target", 8},
                                             {"met", -3},
                                             {"note", 0}}};

std::string number(std::optional<double> value, int decimals, double unit = 1) {
  return value ? fmt::format("{:.{}f}", *value / unit, decimals) : "";
}

}  // namespace

Report::Report(const std::string& tsv_path) {
  if (!tsv_path.empty()) tsv_.open(tsv_path);
  if (!tsv_) fail<FileError>("{}: cannot be written", tsv_path);
  std::vector<std::string> titles;
  titles.reserve(columns.size());
  for (const Column& column : columns) titles.emplace_back(column.title);
  print(titles);
}

void Report::add(const std::string& suite, const std::string& system, const std::string& size,
                 const Row& row) {
  std::string score, target, met;
  if (const auto& goal = row.goal) {
    score = number(goal->score, 2);
    target = fmt::format("{}{:.5g}", goal->is_ceiling ? "<=" : ">=", goal->bound);
    met = goal->met() ? "yes" : "NO";
    ++goals_, met_ += goal->met();
    if (row.in_mean) log_scores_[row.mean].push_back(std::log(goal->score));
  }
  failures_ += row.failed;
  print({suite, system, size, row.method, number(row.seconds, 1, 1e-6), number(row.bandwidth_share, 0, 0.01),
         row.peer, number(row.peer_seconds, 1, 1e-6), number(row.ratio, 2),
         number(row.recorded_seconds, 1, 1e-6), score, target, met,
         fmt::format("{}", fmt::join(row.notes, "; "))});
}

void Report::print_summary() {
  for (const auto& [mean, logs] : log_scores_) {
    Row row{.method = "geometric mean", .notes = {fmt::format("of {} rows", logs.size())}};
    row.goal = {std::exp(std::reduce(logs.begin(), logs.end()) / logs.size()), mean.bound};
    add(mean.name, "all", "", row);
  }
  fmt::print("{} of {} targets met", met_, goals_);
  fmt::print(fmt::runtime(has_failures() ? "; {} measurements FAILED\n" : "\n"), failures_);
}

void Report::print(const std::vector<std::string>& cells) {
  std::string line;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const int width = columns[i].width;
    line += width < 0 ? fmt::format("{:<{}} ", cells[i], -width) : fmt::format("{:>{}} ", cells[i], width);
  }
  fmt::print("{}\n", line.erase(line.find_last_not_of(' ') + 1));
  std::fflush(stdout);
  if (tsv_.is_open()) tsv_ << fmt::format("{}\n", fmt::join(cells, "\t")) << std::flush;
}

}  // namespace krylith::bench
