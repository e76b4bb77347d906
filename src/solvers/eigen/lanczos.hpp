// Lanczos's recurrence, with its scalars on the backend, so that a run of steps never waits.
// Parlett, The Symmetric Eigenvalue Problem, Chapter 13.
#pragma once

#include "krylith/base/operator.hpp"
#include "krylith/solvers/eigen/tridiagonal.hpp"

namespace krylith {

/// For the eigenvalues of M A, where A is Hermitian, and M is null or Hermitian and positive definite. Both
/// should be within a few orders of magnitude of one. Unless it is `orthogonal`, this is the power method.
template <class T>
class Lanczos {
 public:
  /// It works in the array of the start.
  Lanczos(Array<T> start, Multiply<T> a, Multiply<T> m = nullptr, bool orthogonal = true);

  /// Waits for the backend once. False if no more steps can be taken: the space is exhausted, or the run
  /// failed.
  bool advance(int steps);
  [[nodiscard]] const Tridiagonal& tridiagonal() const { return tridiagonal_; }
  /// Whether M proved not to be positive definite, or a value was not finite.
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  /// The latest vector, which is not normalised.
  [[nodiscard]] const Array<T>& vector() const { return v_; }

 private:
  Multiply<T> a_, m_;
  bool orthogonal_, has_failed_ = false;
  Array<T> v_, previous_, product_, preconditioned_;
  Tridiagonal tridiagonal_;
  double largest_square_ = 0, previous_norm_ = 0;
};

}  // namespace krylith
