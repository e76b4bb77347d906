// The kernels that work on blocks of columns.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

struct ColumnKernels : List<> {};

}  // namespace krylith::kernels
