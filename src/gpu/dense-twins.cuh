// The GPU's twins of the sum and transpose of dense matrices. A thread makes all its loads before any store.
#pragma once

#include "krylith/gpu/traversal.cuh"
#include "krylith/kernels/dense/combine.hpp"

namespace krylith::gpu {

/// A block takes a stretch of entries in the order of Z.
template <class T>
struct AlongRows : TraversalDefaults {
  static constexpr int each = 32 / sizeof(T);
  Count n;

  __host__ __device__ Count tasks() const { return divide_up(n, each * block_size); }

  __device__ void operator()(const CombineDense<T>& kernel, Count task, NoSum) const {
    const Count first = task * each * block_size + threadIdx.x;
    Native<T> values[each];
    Count places[each];
#pragma unroll
    for (int k = 0; k < each; ++k) {
      const Count entry = smaller(first + k * block_size, n - 1);
      const Count i = kernel.rows == 1 ? 0 : entry / kernel.cols, j = entry - i * kernel.cols;
      values[k] = kernel.combined(i, j, kernel.x(i, j));
      places[k] = i * kernel.z_stride + j;
    }
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (first + k * block_size < n) kernel.z[places[k]] = values[k];
    }
  }
};

/// A block reads a tile of X down its columns, and writes it along the rows of Z.
template <class T>
struct ByTiles : TraversalDefaults {
  static constexpr int side = sizeof(T) == 4 ? 64 : 32, step = block_size / side, each = side / step;
  static constexpr int min_resident_blocks = sizeof(T) == 8 ? 8 : 4;
  unsigned down, across;

  __host__ __device__ Count tasks() const { return Count{down} * across; }

  __device__ void operator()(const CombineDense<T>& kernel, Count task, NoSum) const {
    __shared__ Native<T> tile[side][side + 1];  // The extra column spreads each column over the banks.
    const Count top = task / across * side, left = task % across * side;
    const int height = smaller<Count>(side, kernel.rows - top),
              width = smaller<Count>(side, kernel.cols - left);
    const int near = threadIdx.x % side, far = threadIdx.x / side;
    Native<T> values[each];
#pragma unroll
    for (int k = 0; k < each; ++k)
      values[k] = kernel.x(top + smaller(near, height - 1), left + smaller(far + k * step, width - 1));
#pragma unroll
    for (int k = 0; k < each; ++k) tile[near][far + k * step] = values[k];
    __syncthreads();
#pragma unroll
    for (int k = 0, i = far; k < each; ++k, i += step) {
      if (i < height && near < width) values[k] = kernel.combined(top + i, left + near, tile[i][near]);
    }
#pragma unroll
    for (int k = 0, i = far; k < each; ++k, i += step) {
      if (i < height && near < width) kernel.z[(top + i) * kernel.z_stride + left + near] = values[k];
    }
    __syncthreads();
  }
};

template <class T>
void launch_kernel(const CombineDense<T>& kernel, Count n, const Queue& queue) {
  if (kernel.x.column_stride == 1 || kernel.is_thin()) return launch_with(kernel, AlongRows<T>{{}, n}, queue);
  const unsigned down = divide_up(kernel.rows, ByTiles<T>::side),
                 across = divide_up(kernel.cols, ByTiles<T>::side);
  launch_with(kernel, ByTiles<T>{{}, down, across}, queue);
}

}  // namespace krylith::gpu
