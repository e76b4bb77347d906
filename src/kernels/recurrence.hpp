// The kernels that make up the less common Krylov methods.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

struct RecurrenceKernels : List<> {};

}  // namespace krylith::kernels
