// The bounds that Chebyshev iteration needs.
#pragma once

#include "krylith/solvers/krylov/method.hpp"
#include "krylith/solvers/options.hpp"

namespace krylith {

/// Of the eigenvalues of M A: those that the options give, and estimates of the others.
template <class T>
Interval spectrum_bounds(const KrylovSystem<T>& system, const IterationOptions& options);

}  // namespace krylith
