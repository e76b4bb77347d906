#include "progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

namespace krylith::cli {
namespace {

constexpr std::chrono::milliseconds refresh{100};
// Some tens of milliseconds of memory traffic, beside which one call of the monitor costs nothing.
constexpr Count host_bytes_per_call = Count{1} << 30, device_bytes_per_call = Count{1} << 36;
constexpr Count longest_interval = 1000;  // A small system is bound by latency, not by bytes.

std::atomic<bool> interrupted = false;

}  // namespace

int monitor_interval(Count bytes_per_iteration, bool on_host) {
  const Count bytes = on_host ? host_bytes_per_call : device_bytes_per_call;
  return std::clamp<Count>(bytes / (bytes_per_iteration + 1), 1, longest_interval);
}

Progress::Progress(IterationOptions& options, Count bytes_per_iteration, bool on_host)
    : active_(isatty(STDERR_FILENO) != 0) {
  if (!active_) return;
  options.monitor_interval = monitor_interval(bytes_per_iteration, on_host);
  options.monitor = [this](int iteration, double relative_residual) {
    show(iteration, relative_residual);
    return !interrupted;
  };

  sigaction(SIGINT, nullptr, &previous_);
  if (previous_.sa_handler == SIG_IGN) return;  // As in a shell's background job
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;  // A second Ctrl-C ends the program at once.
  sigaction(SIGINT, &action, nullptr);
}

Progress::~Progress() {
  if (active_) sigaction(SIGINT, &previous_, nullptr);
  if (shown_) std::fputs("\r\033[K", stderr);
}

void Progress::show(int iteration, double relative_residual) {
  const Clock::time_point now = Clock::now();
  if (now - last_ < refresh) return;
  last_ = now;
  shown_ = true;
  fmt::print(stderr, "\riteration {}, residual {:.2e}, {:.1f} s\033[K", iteration, relative_residual,
             std::chrono::duration<double>(now - start_).count());
}

}  // namespace krylith::cli
