// The kernels that edit, extract and reorder sparse matrices.
#pragma once

#include "krylith/kernels/algebra/bounds.hpp"
#include "krylith/kernels/algebra/colouring.hpp"
#include "krylith/kernels/algebra/cuthill_mckee.hpp"
#include "krylith/kernels/algebra/edits.hpp"
#include "krylith/kernels/algebra/grid.hpp"
#include "krylith/kernels/algebra/selection.hpp"
#include "krylith/kernels/algebra/unions.hpp"
#include "krylith/kernels/conversion.hpp"

namespace krylith::kernels {

template <class T>
using AlgebraKernelsOf =
    List<CopyRuns<T>, CopySelected<T>, SortSelected<T>, ToCsr<LargeEntries<T>>, AddOnUnion<T>,
         AddOnOnePattern<T>, EditKernels<T>, BoundRows<T>, SumColumnsInOrder<T>, ToCsr<StencilEntries<T>>>;

struct AlgebraKernels : List<FindRuns, NarrowIndices, NotePlaces, FindListedTwice, CountSelected, CountUnion,
                             ListUnion, HashAsymmetry, ColouringKernels, CuthillMckeeKernels,
                             MarkGridNeighbours, ForEachScalar<AlgebraKernelsOf>> {};

}  // namespace krylith::kernels
