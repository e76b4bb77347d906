// One step of a plan, set up for a matrix whose values may change from solve to solve.
#pragma once

#include "krylith/solvers/automatic/factory.hpp"
#include "krylith/solvers/krylov/driver.hpp"

namespace krylith {

template <class T>
class Runner {
 public:
  /// The hints must outlive this object.
  Runner(const Step& step, const AmgHints<T>& hints)
      : step_(step), options_(std::make_shared<SolveOptions>(step.options)), hints_(hints) {}

  /// Counts on from an earlier attempt, and adds its own to the result.
  SolveResult solve(const LocalMatrix<T>& a, const Array<T>& b, const Array<T>& x, bool x_is_zero,
                    const HeadStart<T>& head_start, SolveResult earlier);

  void set_tolerance(double relative) {
    options_->iteration.relative_tolerance = relative;
    if (driver_) driver_->options.relative_tolerance = relative;
  }

 private:
  using SetUp = SolveResult::SetUp;

  [[nodiscard]] int usual_iterations() const;
  [[nodiscard]] SetUp decide(const LocalMatrix<T>& a) const;
  void set_up(const LocalMatrix<T>& a, SetUp how);
  void review(SetUp how, bool failed, int iterations, double reduction);

  Step step_;
  std::shared_ptr<SolveOptions> options_;
  const AmgHints<T>& hints_;
  std::shared_ptr<Operator<T>> m_;
  std::optional<KrylovDriver<T>> driver_;
  Prepared<T> prepared_;
  std::uint64_t version_ = 0, built_version_ = 0, pattern_ = 0;
  int set_ups_ = 0;
  double fresh_rate_ = 0;  ///< The logarithm of the residual's fall in an iteration, just after a rebuild
  double wasted_ = 0;      ///< Iterations that an old set-up has cost so far
  int losses_ = 0;         ///< Recent kept set-ups that did not last for a single solve
  bool is_refreshable_ = false, refresh_is_poor_ = false;
  AmgSummary summary_;
};

}  // namespace krylith
