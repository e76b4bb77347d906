// Goes through a plan until a step succeeds, and starts the next solve from that step.
#pragma once

#include <deque>

#include "krylith/solvers/automatic/runner.hpp"

namespace krylith {

template <class T>
class Escalation {
 public:
  Escalation(const LocalMatrix<T>& a, SolveOptions options, const AmgHints<T>& hints);

  [[nodiscard]] const LocalMatrix<T>& matrix() const { return *a_; }
  /// Only LSQR takes a matrix that is not square.
  void check_shape(const LocalMatrix<T>& a) const;
  void update(const LocalMatrix<T>& a);
  SolveResult solve(const Array<T>& b, const Array<T>& x, bool x_is_zero,
                    const HeadStart<T>& head_start = nullptr);

 private:
  void plan();
  SolveResult climb(const Array<T>& b, const Array<T>& x, bool x_is_zero, const HeadStart<T>& head_start);
  [[nodiscard]] bool may_be_singular(const Step& step) const;
  [[nodiscard]] bool has_no_solution(const Array<T>& b, const Step& step) const;
  [[nodiscard]] bool may_beat_rounding() const;

  std::shared_ptr<const LocalMatrix<T>> a_;
  SolveOptions options_;
  std::array<LocalVector<T>, 2> hint_vectors_;
  std::deque<LocalMatrix<T>> hint_matrices_;
  AmgHints<T> hints_;  ///< Points to the copies above

  std::uint64_t version_ = 0;
  BackendPtr backend_;
  Analysis analysis_;
  std::vector<Step> steps_;
  std::size_t step_ = 0;
  bool accepts_rounding_ = false;  ///< Stronger steps have been tried against it in vain
  std::optional<Runner<T>> runner_;
};

}  // namespace krylith
