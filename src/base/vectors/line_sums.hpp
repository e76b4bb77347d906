// Launches the sums of kernels/vectors/line_sums.hpp, in enough pieces to keep a backend busy.
#pragma once

#include "krylith/base/backend.hpp"
#include "krylith/kernels/vectors/line_sums.hpp"

namespace krylith {

enum class Direction { along, across };

/// y = alpha sums + beta y
template <class T>
void sum_lines(const BackendPtr& backend, const kernels::Lines<T>& lines, Direction direction, T alpha,
               T beta, T* y);

}  // namespace krylith
