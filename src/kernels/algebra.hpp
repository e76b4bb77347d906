// The kernels that edit, extract and reorder sparse matrices.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

struct AlgebraKernels : List<> {};

}  // namespace krylith::kernels
