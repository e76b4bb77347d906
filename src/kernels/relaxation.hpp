// The kernels that relax, and approximate inverses.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

struct RelaxationKernels : List<> {};

}  // namespace krylith::kernels
