// The kernels over dense matrices that BLAS and LAPACK do not provide.
#pragma once

#include "krylith/kernels/dense/combine.hpp"

namespace krylith::kernels {

template <class T>
using DenseKernelsOf = List<CombineDense<T>>;

struct DenseKernels : ForEachScalar<DenseKernelsOf> {};

}  // namespace krylith::kernels
