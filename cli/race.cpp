#include "race.hpp"

#include <algorithm>

#include "krylith/solvers/configuration/configuration.hpp"
#include "krylith/utils/error.hpp"
#include "krylith/utils/stopwatch.hpp"

namespace krylith::cli {
namespace {

/// Beyond these multiples of the best time, a run is not repeated, and is cut off.
constexpr double contending = 1.3, hopeless = 2;
/// In seconds: a thread may be kept waiting this long.
constexpr double jitter = 0.02;
/// More than the direct solver fills in a second.
constexpr double factor_bytes_a_second = 1e9;

}  // namespace

Run Race::time(const SolveOptions& options) const {
  SolveOptions watched = options;
  Stopwatch watch;
  double elapsed = 0;
  watched.iteration.monitor = [&](int /*iteration*/, double /*residual*/) {
    return (elapsed += watch.lap()) < limit_;
  };
  // A factorisation never calls the monitor, so it is judged by its predicted size.
  const double bytes = limit_ * factor_bytes_a_second;
  const double allowed =
      options.direct.max_bytes > 0 ? options.direct.max_bytes : host_backend()->info().memory_bytes / 2.0;
  const bool is_capped = options.preconditioner == Preconditioner::direct && bytes < allowed;
  if (is_capped) watched.direct.max_bytes = bytes;
  try {
    const SolveResult result = solve_(watched);
    Run run{options,
            result.status == Status::cancelled ? "cut_off" : std::string(to_string(result.status)),
            result.converged(),
            result.iterations,
            result.setup_seconds + result.solve_seconds,
            result.setup_seconds};
    // Naming what the plan chose repeats the solve, unless it took several attempts.
    if (result.attempts.size() == 1) {
      run.options = *result.chosen;
      run.options.iteration.monitor = nullptr, run.options.direct = options.direct;
    }
    return run;
  } catch (const Error& error) {
    // The first run has shown that the input is sound, so these options are at fault, or else the backend.
    if (runs_.empty() || dynamic_cast<const BackendError*>(&error)) throw;
    const bool is_cut_off = is_capped && dynamic_cast<const OutOfMemory*>(&error);
    return {.options = options,
            .outcome = is_cut_off ? "cut_off" : error.what(),
            .seconds = elapsed + watch.lap()};
  }
}

// ILUT's set-up cannot be cut off either, and it only grows as less is dropped.
bool Race::is_sure_to_lose(const SolveOptions& options) const {
  return options.preconditioner == Preconditioner::ilut &&
         std::any_of(runs_.begin(), runs_.end(), [&](const Run& run) {
           return run.options.preconditioner == Preconditioner::ilut && run.setup_seconds > limit_ &&
                  run.options.ilut.reorder == options.ilut.reorder &&
                  run.options.ilut.drop_tolerance >= options.ilut.drop_tolerance;
         });
}

const Run* Race::enter(const SolveOptions& options) {
  if (is_sure_to_lose(options) || !entered_.insert(to_json(options)).second) return nullptr;
  Run run = time(options);
  entered_.insert(to_json(run.options));
  const double best = leader_ ? leader()->seconds : HUGE_VAL;
  for (int done = 1; done < repeat_ && run.converged && run.seconds < contending * best; ++done)
    if (const Run again = time(options); again.converged) run.seconds = std::min(run.seconds, again.seconds);

  if (run.converged && run.seconds < best) {
    leader_ = runs_.size();
    limit_ = hopeless * run.seconds + jitter;
  } else if (runs_.empty()) {
    limit_ = 10 * run.seconds + 1;  // With no time to beat, the first failure gives the scale.
  }
  return &runs_.emplace_back(std::move(run));
}

}  // namespace krylith::cli
