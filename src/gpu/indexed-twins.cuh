// The twins of the kernels that reach vectors through maps and strides, or combine them with matrices.
#pragma once

#include "krylith/gpu/elementwise-twins.cuh"
#include "krylith/gpu/line_sums.cuh"
#include "krylith/gpu/packed_tiles.cuh"
#include "krylith/gpu/prefix_sums.cuh"
