// The kernels that assemble matrices and constrain them.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

struct AssemblyKernels : List<> {};

}  // namespace krylith::kernels
