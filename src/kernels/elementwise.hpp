// The kernels behind the updates and reductions of vectors.
#pragma once

#include "krylith/kernels/vectors/reductions.hpp"
#include "krylith/kernels/vectors/updates.hpp"

namespace krylith::kernels {

struct ElementwiseKernels
    : List<ForEachScalar<UpdatesOf>, Each<CopyValues<float, double>>, Each<CopyValues<double, float>>,
           RealUpdatesOf<float>, RealUpdatesOf<double>, ForEachScalar<ReductionsOf>, RealReductionsOf<float>,
           RealReductionsOf<double>, MixedDots> {};

}  // namespace krylith::kernels
