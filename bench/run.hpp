// One suite's work on one problem.
#pragma once

#include <fmt/core.h>

#include "bench/bench.hpp"
#include "bench/targets.hpp"

namespace krylith::bench {

struct Run {
  const Bench& bench;
  const Problem& problem;
  Report& report;

  void add(const std::string& label, const std::function<Row()>& measure) const {
    Row row;
    try {
      row = measure();
    } catch (const ConversionRefused& refusal) {
      row.notes = {refusal.what()};
    } catch (const std::exception& error) {
      row = {.notes = {fmt::format("FAILED: {}", error.what())}, .failed = true};
    }
    report.add(label, problem.name, problem.size, row);
  }

  [[nodiscard]] bool is_square() const { return problem.a.rows() == problem.a.cols(); }

  /// Against the recorded time where there is one, since that is the best of more peers than run here.
  [[nodiscard]] Row judged(Row row, Task task) const {
    const Target target = target_for(task, problem.name, problem.size, *problem.a.backend());
    row.recorded_seconds = target.recorded_seconds;
    const auto score = target.recorded_seconds ? *target.recorded_seconds / row.seconds.value() : row.ratio;
    if (score && target.ratio) row.goal = {*score, *target.ratio};
    return row;
  }

  template <class T = double>
  [[nodiscard]] LocalMatrix<T> plain_csr() const {
    LocalMatrix<T> a = problem.a.clone<T>();
    a.convert_to(Format::csr);
    return a;
  }

  template <class T = double>
  [[nodiscard]] LocalMatrix<T> optimized() const {
    LocalMatrix<T> a = problem.a.clone<T>();
    a.optimize();
    return a;
  }
};

void solve_suite(const Run& run);
void sequence_suite(const Run& run);
void memory_suite(const Run& run);
void update_suite(const Run& run);

}  // namespace krylith::bench
