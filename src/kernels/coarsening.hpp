// The kernels that build the levels of algebraic multigrid.
#pragma once

#include "krylith/kernels/multigrid/aggregation.hpp"
#include "krylith/kernels/multigrid/greedy.hpp"
#include "krylith/kernels/multigrid/independent_set.hpp"
#include "krylith/kernels/multigrid/interpolation.hpp"

namespace krylith::kernels {

struct CoarseningKernels
    : List<ForEachScalar<MeasureBlocks>, ForEachScalar<FindStrength>, IndependentSetKernels,
           GatherNeighbourhoods, PairGreedily, AggregationKernels, InterpolationKernels> {};

}  // namespace krylith::kernels
