// The kernels over many small dense matrices.
#pragma once

#include <utility>

#include "krylith/kernels/dense/batch_solves.hpp"

namespace krylith::kernels {

/// The sizes that the kernels are compiled for. A matrix takes the first that holds it.
template <class T>
using BatchSizes = std::conditional_t<is_complex<T>, std::integer_sequence<int, 16, 64>,
                                      std::integer_sequence<int, 8, 16, 32, 64>>;

template <class T, int... Sizes>
List<FactorBatch<T, Sizes>..., SolveBatch<T, Sizes>...> batched_kernels(std::integer_sequence<int, Sizes...>);

template <class T>
using BatchedKernelsOf = decltype(batched_kernels<T>(BatchSizes<T>{}));

struct BatchedKernels : List<FindBadMatrix, ForEachScalar<BatchedKernelsOf>> {};

}  // namespace krylith::kernels
