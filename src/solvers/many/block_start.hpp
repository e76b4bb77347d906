// The head start of a solve with several right-hand sides, in which they iterate together.
#pragma once

#include "krylith/solvers/krylov/driver.hpp"

namespace krylith {

/// It passes no verdict. The driver then checks each column, and goes on with one that needs more.
template <class T>
class BlockStart {
 public:
  BlockStart(const LocalVector<T>& b, LocalVector<T>& x, bool x_is_zero);

  /// The HeadStart of column j. The first column of a bundle takes the others along.
  bool operator()(Index j, const KrylovDriver<T>& driver, SolveResult& result);

 private:
  struct State {
    Array<T> b, x;
    bool x_is_zero, is_solved = false;
    std::string tried = {};     ///< The last method that it ran with
    SolveResult progress = {};  ///< Its iterations and history
  };
  class Track;

  void run(const std::vector<State*>& states, const KrylovDriver<T>& driver);

  std::vector<State> states_;
  bool is_cancelled_ = false;
};

}  // namespace krylith
