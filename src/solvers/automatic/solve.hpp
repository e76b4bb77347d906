// One call that solves A x = b.
#pragma once

#include "krylith/solvers/multigrid/amg.hpp"

namespace krylith {

enum class Preconditioner { automatic, none, jacobi, amg };

inline constexpr std::array<std::string_view, 4> preconditioner_names = {"auto", "none", "jacobi", "amg"};

struct SolveOptions {
  /// Automatic takes CG for a Hermitian matrix whose diagonal has one sign, and else BiCGStab. If a method
  /// breaks down or stagnates, the next of CG, BiCGStab and GMRES goes on from the best x so far.
  Method solver = Method::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  IterationOptions iteration = {};
  AmgOptions amg = {};
};

/// Starts from x; an empty x is made, and starts from zero. All three must be on one backend.
template <class T>
SolveResult solve(const LocalMatrix<T>& a, const LocalVector<T>& b, LocalVector<T>& x,
                  const SolveOptions& options = {}, const AmgHints<T>& hints = {});

}  // namespace krylith
