// What Python sees of a running solve: its monitor is called, and a signal such as Ctrl-C stops it.
#pragma once

#include <chrono>

#include "arrays.hpp"
#include "krylith/solvers/options.hpp"

namespace krylith::python {

/// Options get copied into results that outlive the solve, so this owns no Python object.
class Watch : public std::enable_shared_from_this<Watch> {
 public:
  /// For an iteration's options. Unless Python wants to hear of each iteration, a device is left to run whole
  /// batches.
  template <class Options>
  void attach(Options& options, const Backend& backend, bool monitored) {
    constexpr int batch = 64;
    options.monitor = [self = shared_from_this()](int iteration, double residual) {
      return self->go_on(iteration, residual);
    };
    if constexpr (requires { options.monitor_interval; }) {
      if (!monitored) options.monitor_interval = backend.is_host() ? 1 : batch;
    }
  }

  /// Returns work(), which runs without the GIL. What Python raised meanwhile is raised afterwards.
  template <class Work>
  auto during(nb::handle monitor, const Work& work) {
    monitor_ = monitor, error_ = nullptr, last_look_ = Clock::now();
    auto outcome = [&] {
      const nb::gil_scoped_release unlocked;
      return work();
    }();
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    return outcome;
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool go_on(int iteration, double residual) {
    // Taking the GIL from a busy thread costs up to 5 ms.
    if (monitor_.is_none() && Clock::now() - last_look_ < std::chrono::milliseconds(200)) return true;
    const nb::gil_scoped_acquire locked;
    last_look_ = Clock::now();
    try {
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      if (monitor_.is_none()) return true;
      const nb::object answer = monitor_(iteration, residual);
      return answer.is_none() || nb::bool_(answer);
    } catch (const nb::python_error&) {
      error_ = std::current_exception();
      return false;
    }
  }

  nb::handle monitor_;
  std::exception_ptr error_;
  Clock::time_point last_look_;
};

}  // namespace krylith::python
