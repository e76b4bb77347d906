// One call that solves A x = b.
#pragma once

#include "krylith/base/local_matrix.hpp"
#include "krylith/solvers/options.hpp"
#include "krylith/solvers/result.hpp"

namespace krylith {

enum class Preconditioner { automatic, none, jacobi };

inline constexpr std::array<std::string_view, 3> preconditioner_names = {"auto", "none", "jacobi"};

struct SolveOptions {
  /// Automatic takes CG for a Hermitian matrix whose diagonal has one sign, and else BiCGStab. If a method
  /// breaks down or stagnates, the next of CG, BiCGStab and GMRES goes on from the best x so far.
  Method solver = Method::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  IterationOptions iteration = {};
};

/// Starts from x; an empty x is made, and starts from zero. All three must be on one backend.
template <class T>
SolveResult solve(const LocalMatrix<T>& a, const LocalVector<T>& b, LocalVector<T>& x,
                  const SolveOptions& options = {});

}  // namespace krylith
