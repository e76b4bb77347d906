// The kernels over dense matrices that BLAS and LAPACK do not provide.
#pragma once

#include "krylith/kernels/dense/combine.hpp"
#include "krylith/kernels/dense/factors.hpp"
#include "krylith/kernels/dense/norms.hpp"

namespace krylith::kernels {

template <class T>
using DenseKernelsOf = List<CombineDense<T>, LargestRowSum<T>, SumRowPieces<T>, MeasurePivots<T>,
                            FindBadPivot<T>, PermuteRows<T>, CopyDensePart<T>, FormTinyQ<T>>;

struct DenseKernels : List<TraceSwaps, ForEachScalar<DenseKernelsOf>> {};

}  // namespace krylith::kernels
