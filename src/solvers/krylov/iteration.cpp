#include "krylith/solvers/krylov/iteration.hpp"

#include <algorithm>

namespace krylith {

using kernels::Progress;
using kernels::Stop;

Iteration::Iteration(Array<Progress> progress, Index n, std::function<void()> iterate, bool recordable)
    : progress_(std::move(progress)),
      // Without rounding, n steps would solve the system; residuals can stay level for nearly that long.
      longest_plateau_(1000 + Count{2} * n),
      is_short_(n <= 1 << 20),
      iterate_(std::move(iterate)),
      replay_(recordable ? progress_.backend()->record(iterate_, &progress_.data()->stop) : nullptr) {}

void Iteration::reset(Patience patience) {
  patience_ = patience;
  done_ = 0, next_review_ = patience.allowance > 0 ? std::max(patience.grace / 2, 1) : max_index;
  rate_ = 0, best_ = best_at_review_ = HUGE_VAL;
}

bool Iteration::is_too_slow() {
  if (done_ < next_review_) return false;
  const double gained = std::log(std::exchange(best_at_review_, best_) / best_);
  next_review_ = 2 * done_;
  return gained == 0 || std::log(best_ / (state_.target * scale_)) * done_ / 2 > patience_.allowance * gained;
}

void Iteration::start(double norm, double scale) {
  state_.step = lowest_step_ = 0;
  residual_ = lowest_ = norm;
  scale_ = scale;
  // What a recurrence claimed is no progress if the true residual has not made it.
  if (done_ > 0) best_ = std::max(best_, residual()), best_at_review_ = std::max(best_at_review_, best_);
}

// Looking at the progress leaves the device idle, and iterations past the end are empty launches.
// So a batch is as long as the latest rate of convergence says is left.
int Iteration::batch_size(int until_monitor) const {
  if (!replay_) return 1;
  const double left = rate_ == 0  ? 8
                      : rate_ < 1 ? std::log(state_.target / residual_) / std::log(rate_) + 1
                                  : Progress::max_batch;
  const int predicted = std::fmin(std::fmax(left, 4), Progress::max_batch);
  return std::min<Count>({predicted, until_monitor, next_review_ - done_, state_.limit - state_.step});
}

// The device pauses between replays, which is much of a short iteration. So once a solve proves long,
// several iterations are recorded as one.
void Iteration::replay(int iterations) {
  constexpr int several = 8;
  if (!replay_several_ && iterations == Progress::max_batch && is_short_) {
    const auto body = [&] {
      for (int i = 0; i < several; ++i) iterate_();
    };
    replay_(2 * several);  // The device works on these while the recording is made.
    iterations -= 2 * several;
    replay_several_ = progress_.backend()->record(body, &progress_.data()->stop);
  }
  if (replay_several_) replay_several_(iterations / several);
  replay_(replay_several_ ? iterations % several : iterations);
}

void Iteration::aim(double target, int limit) {
  state_.stop = Stop::running, state_.limit = limit, state_.target = target / scale_;
  upload(state_, progress_.data(), *progress_.backend());
}

std::optional<Pause> Iteration::review(const Progress& state, const IterationOptions& options,
                                       SolveResult& result) {
  const int first = state_.step;
  const double before = residual_;
  state_ = state;
  for (int step = first; step < state_.step; ++step) {
    residual_ = state_.residuals[step % Progress::max_batch];
    if (residual_ < lowest_) lowest_ = residual_, lowest_step_ = step;
    result.history.push_back(residual());
    best_ = std::min(best_, residual());
  }
  result.iterations += state_.step - first, done_ += state_.step - first;
  rate_ = std::pow(residual_ / before, 1.0 / (state_.step - first));
  if (options.monitor && result.iterations % options.monitor_interval == 0 &&
      !options.monitor(result.iterations, residual())) {
    return Pause::cancelled;
  }
  if (is_too_slow() && state_.stop != Stop::target) return Pause::stalled;
  switch (state_.stop) {
    case Stop::target: return Pause::target;
    case Stop::limit: return Pause::limit;
    case Stop::breakdown: return Pause::breakdown;
    case Stop::not_finite: return Pause::not_finite;
    case Stop::running: break;
  }
  if (state_.step - lowest_step_ > longest_plateau_) return Pause::stalled;
  return {};
}

Pause Iteration::run(double target, int limit, const IterationOptions& options, SolveResult& result) {
  aim(target, limit);
  const int interval = options.monitor ? options.monitor_interval : std::numeric_limits<int>::max();
  while (true) {
    replay_ ? replay(batch_size(interval - result.iterations % interval)) : iterate_();
    if (const auto pause = review(progress_.get(0), options, result)) return *pause;
  }
}

}  // namespace krylith
