// Runs a method's iterations on its backend, in batches between which the host looks at the progress.
#pragma once

#include "krylith/solvers/krylov/method.hpp"
#include "krylith/solvers/options.hpp"
#include "krylith/solvers/result.hpp"

namespace krylith {

/// Why a run of iterations ended.
enum class Pause { target, limit, breakdown, not_finite, stalled, cancelled };

/// When to give up on a method that converges too slowly, because something better is at hand.
struct Patience {
  int grace = 0;      ///< Iterations before the rate is first judged; then again whenever they have doubled
  int allowance = 0;  ///< The most iterations that may seem to be left. Zero never gives up.
};

class Iteration {
 public:
  /// `iterate` queues one iteration of a system with n rows. It is recorded if it may be.
  Iteration(Array<kernels::Progress> progress, Index n, std::function<void()> iterate, bool recordable);

  /// A new solve begins.
  void reset(Patience patience);
  /// The method has been started on a residual of this norm. Times `scale`, its norms are relative ones.
  void start(double norm, double scale);
  /// Iterates until the method's relative residual reaches the target, or `limit` steps after the start.
  Pause run(double target, int limit, const IterationOptions& options, SolveResult& result);
  /// The parts of run(), for a caller who queues the iterations itself. Nothing means go on.
  void aim(double target, int limit);
  std::optional<Pause> review(const kernels::Progress& state, const IterationOptions& options,
                              SolveResult& result);

  [[nodiscard]] int steps() const { return state_.step; }
  /// The method's own relative residual.
  [[nodiscard]] double residual() const { return residual_ * scale_; }

 private:
  [[nodiscard]] int batch_size(int until_monitor) const;
  void replay(int iterations);
  bool is_too_slow();

  Array<kernels::Progress> progress_;
  Count longest_plateau_;
  bool is_short_;
  std::function<void()> iterate_;
  Replay replay_, replay_several_;
  kernels::Progress state_{};
  double scale_ = 1, residual_ = 0, lowest_ = 0, rate_ = 0;
  int lowest_step_ = 0;
  Patience patience_;
  Count done_ = 0, next_review_ = 0;  ///< Iterations of this solve
  double best_ = 0, best_at_review_ = 0;
};

}  // namespace krylith
