// The kernels that solve batches of small sparse systems.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

struct SystemKernels : List<> {};

}  // namespace krylith::kernels
