// What the threads of a block do together: add up sums, and finish a reduction in a fixed order.
#pragma once

#include <cstring>

#include "krylith/gpu/runtime.hpp"
#include "krylith/kernels/shapes.hpp"

namespace krylith::gpu {

using namespace kernels;

constexpr int block_size = 256, warp_size = 32, warps = block_size / warp_size;

/// The sum over each aligned group of `lanes` (up to a warp), in its first lane. The whole warp must call.
template <class V>
__device__ __forceinline__ V sum_over_lanes(V value, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    int words[divide_up(sizeof(V), 4)];
    memcpy(words, &value, sizeof(V));
    for (int& word : words) word = __shfl_down_sync(~0U, word, distance);
    V other;
    memcpy(&other, words, sizeof(V));
    value += other;
  }
  return value;
}

/// The sum over the block, in its first thread.
template <class V>
__device__ __forceinline__ V sum_over_block(V value) {
  __shared__ V warp_sums[warps];
  value = sum_over_lanes(value, warp_size);
  __syncthreads();
  if (threadIdx.x % warp_size == 0) warp_sums[threadIdx.x / warp_size] = value;
  __syncthreads();
  return threadIdx.x < warp_size ? sum_over_lanes(warp_sums[threadIdx.x % warps], warps) : value;
}

/// Which of the blocks that share a piece of work this one is.
struct Share {
  unsigned block, blocks, group;
};

/// Each block leaves its sum, and whichever arrives last adds them all, always in the same order.
template <class K>
__device__ __forceinline__ void finish_reduction(const K& kernel, typename K::Sum sum, Share share,
                                                 const DeviceContext& context) {
  using Sum = typename K::Sum;
  static_assert(sizeof(Sum) <= DeviceContext::max_sum_bytes);
  sum = sum_over_block(sum);
  if (share.blocks > 1) {
    __shared__ bool is_last;
    Sum* partial_sums = static_cast<Sum*>(context.partial_sums) + share.group * share.blocks;
    if (threadIdx.x == 0) {
      partial_sums[share.block] = sum;
      __threadfence();
      is_last = atomicInc(context.arrivals + share.group, share.blocks - 1) == share.blocks - 1;
      if (is_last) __threadfence();
    }
    __syncthreads();
    if (!is_last) return;
    sum = {};
#pragma unroll 4
    for (unsigned b = threadIdx.x; b < share.blocks; b += block_size) sum += partial_sums[b];
    sum = sum_over_block(sum);
  }
  if (threadIdx.x == 0) finish(kernel, sum);
}

/// Lanes of one warp, or a whole block.
template <int Lanes, class Scratch>
struct Team {
  static_assert(Lanes <= warp_size || Lanes == block_size);
  static constexpr int size = Lanes;
  int lane;
  Scratch& scratch;

  __device__ void sync() const {
    if constexpr (Lanes == block_size) {
      __syncthreads();
    } else {
      __syncwarp(~0U >> (warp_size - Lanes) << (threadIdx.x % warp_size - lane));
    }
  }
  __device__ static Index add(Index& target, Index amount) { return atomicAdd(&target, amount); }
  __device__ static void set_bits(std::uint32_t& target, std::uint32_t bits) { atomicOr(&target, bits); }
  __device__ static Index replace_if(Index& target, Index expected, Index desired) {
    return atomicCAS(&target, expected, desired);
  }
};

}  // namespace krylith::gpu
