// SolveOptions::save_failures: leaves each system that was not solved in a folder, ready to be replayed.
#pragma once

#include <filesystem>

#include "krylith/solvers/automatic/solve.hpp"

namespace krylith {

template <class T>
class FailureLog {
 public:
  FailureLog(SolveOptions options, const AmgHints<T>& hints);

  /// Before each solve, which overwrites x.
  void keep_guess(const LocalVector<T>& x) { guess_.copy_from(x); }
  /// Does not throw: the result is told where the files are, or why there are none.
  void save_if_failed(const LocalMatrix<T>& a, const LocalVector<T>& b, SolveResult& result);

 private:
  void save(const std::filesystem::path& folder, const LocalMatrix<T>& a, const LocalVector<T>& b,
            const SolveResult& result) const;

  SolveOptions options_;
  LocalVector<T> guess_;  ///< On the host, where memory is less scarce
  LocalVector<double> coordinates_;
  bool has_other_hints_, has_solved_before_ = false;
};

}  // namespace krylith
