// The kernels that solve batches of small sparse systems.
#pragma once

#include "krylith/kernels/systems/solve.hpp"

namespace krylith::kernels {

struct SystemKernels : ForEachScalar<SolveSystems> {};

}  // namespace krylith::kernels
