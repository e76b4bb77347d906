// The twins of the kernels that reach vectors through maps and strides, or combine them with matrices.
#pragma once

#include "krylith/gpu/elementwise-twins.cuh"
#include "krylith/gpu/line_sums.cuh"
#include "krylith/gpu/packed_tiles.cuh"
#include "krylith/gpu/prefix_sums.cuh"
#include "krylith/kernels/vectors/moves.hpp"

namespace krylith::gpu {

/// A gather from a vector needs no steps, which would take registers from the loads.
template <class T>
struct GatherWithoutSteps : TraversalDefaults {
  static constexpr int batch = GatherValues<T>::batch, min_resident_blocks = sizeof(T) > 8 ? 6 : 8;
  Count n;

  __host__ __device__ Count tasks() const { return divide_up(n, batch * block_size); }

  __device__ void operator()(const GatherValues<T>& kernel, Count task, NoSum) const {
    const Count first = task * (batch * block_size) + threadIdx.x;
    const int rest = n - first;
    Index sources[batch];
    Native<T> values[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k)
      sources[k] = k * block_size < rest ? load_once(kernel.map + first + k * block_size) : -1;
#pragma unroll
    for (int k = 0; k < batch; ++k) values[k] = sources[k] < 0 ? Native<T>{} : kernel.x[sources[k]];
#pragma unroll
    for (int k = 0; k < batch; ++k) {
      if (k * block_size < rest) kernel.y[first + k * block_size] = values[k];
    }
  }
};

template <class T>
void launch_kernel(const Each<GatherValues<T>>& kernel, Count n, const Queue& queue) {
  if (kernel.row_step == 0 && kernel.step == 1)
    return launch_with(kernel, GatherWithoutSteps<T>{{}, n}, queue);
  launch_with(kernel, Traversal<Each<GatherValues<T>>>(kernel, n, queue), queue);
}

}  // namespace krylith::gpu
