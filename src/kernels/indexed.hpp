// The kernels that reach vectors through maps and strides, or combine them with matrices.
#pragma once

#include "krylith/kernels/vectors/line_sums.hpp"
#include "krylith/kernels/vectors/moves.hpp"
#include "krylith/kernels/vectors/packed.hpp"
#include "krylith/kernels/vectors/prefix_sums.hpp"

namespace krylith::kernels {

template <class T>
using IndexedKernelsOf =
    List<Each<GatherValues<T>>, Each<ScatterValues<T>>, Each<AddStrided<T>>, SumMembers<T>, SumFewMembers<T>,
         ScanTiles<T>, ScanVector<T>, SumAlong<T>, SumAcross<T>, MirroredBands<T>, PackedTiles<T>,
         CopyPackedLine<T>, FindZeroPivot<T>, SubstitutePacked<T>>;

struct IndexedKernels : List<BucketOfTarget, PositionOfKey, ForEachScalar<IndexedKernelsOf>> {};

}  // namespace krylith::kernels
