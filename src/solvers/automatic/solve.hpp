// Solves A x = b by a method that it picks from the matrix, and by stronger ones if that falls short.
#pragma once

#include "krylith/solvers/automatic/options.hpp"
#include "krylith/solvers/multigrid/amg.hpp"

namespace krylith {

template <class T>
class Escalation;
template <class T>
class FailureLog;

/// For a sequence of systems. It remembers the method that worked, and when the values change, decides
/// whether to keep, refresh or rebuild its set-up. It follows edits of its matrix. One thread at a time may
/// use it.
template <class T>
class Solver {
 public:
  explicit Solver(const LocalMatrix<T>& a, const SolveOptions& options = {}, const AmgHints<T>& hints = {});

  Solver(Solver&&) noexcept = default;
  Solver& operator=(Solver&&) noexcept = default;

  /// Starts from x; an empty x is made, and starts from zero. A, b and x must be on one backend.
  SolveResult solve(const LocalVector<T>& b, LocalVector<T>& x);
  /// Goes on with another matrix, of any pattern. The arrays that the old one viewed are no longer needed.
  void update(const LocalMatrix<T>& a);

 private:
  std::shared_ptr<Escalation<T>> escalation_;
  std::shared_ptr<FailureLog<T>> failures_;  ///< Null unless they are to be saved
};

template <class T>
SolveResult solve(const LocalMatrix<T>& a, const LocalVector<T>& b, LocalVector<T>& x,
                  const SolveOptions& options = {}, const AmgHints<T>& hints = {}) {
  return Solver<T>(a, options, hints).solve(b, x);
}

}  // namespace krylith
