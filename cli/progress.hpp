// A live line on the terminal during a solve, and Ctrl-C as a way to end it with a result.
#pragma once

#include <chrono>
#include <csignal>

#include "krylith/base/local_matrix.hpp"
#include "krylith/solvers/options.hpp"
#include "krylith/utils/types.hpp"

namespace krylith::cli {

/// About what an iteration with a cheap preconditioner reads and writes.
template <class T>
Count iteration_bytes(const LocalMatrix<T>& a) {
  constexpr Count vector_passes = 10;
  return a.product_bytes() + vector_passes * a.rows() * sizeof(T);
}

/// The iterations beside which one call of a monitor costs nothing.
int monitor_interval(Count bytes_per_iteration, bool on_host);

/// Does nothing unless standard error is a terminal, so a script's solve has no monitor to pay for.
class Progress {
 public:
  /// Sets the monitor, which works while this object lives.
  Progress(IterationOptions& options, Count bytes_per_iteration, bool on_host);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

 private:
  using Clock = std::chrono::steady_clock;

  void show(int iteration, double relative_residual);

  bool active_, shown_ = false;
  Clock::time_point start_ = Clock::now(), last_ = start_;
  struct sigaction previous_ {};
};

}  // namespace krylith::cli
