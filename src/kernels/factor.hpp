// The kernels that compute incomplete factors and solve with them.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

struct FactorKernels : List<> {};

}  // namespace krylith::kernels
