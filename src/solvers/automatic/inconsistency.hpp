// Proofs that A x = b has no solution: a y with A^H y = 0 keeps every residual above |(y, b)| / |y|.
#pragma once

#include "krylith/solvers/automatic/runner.hpp"

namespace krylith {

template <class T>
bool empty_rows_contradict(const LocalMatrix<T>& a, const Array<T>& b, const IterationOptions& options);

/// Looks for y with the step's method. False if that finds none to working precision.
template <class T>
bool null_vector_contradicts(const LocalMatrix<T>& a, const Array<T>& b, Step step, const AmgHints<T>& hints);

}  // namespace krylith
