// What the threads of a block do together: add up sums, and finish a reduction in a fixed order.
#pragma once

#include <cstring>

#include "krylith/gpu/runtime.hpp"
#include "krylith/kernels/shapes.hpp"

namespace krylith::gpu {

using namespace kernels;

/// The threads of a block, unless a traversal asks for more.
constexpr int block_size = 256;
constexpr int warp_size = 32;

/// The sum over each aligned group of `lanes` (up to a warp), in all of them. The whole warp must call.
template <class V>
__device__ __forceinline__ V sum_over_lanes(V value, int lanes) {
  for (int distance = lanes / 2; distance > 0; distance /= 2) {
    int words[divide_up(sizeof(V), 4)];
    memcpy(words, &value, sizeof(V));
    for (int& word : words) word = __shfl_xor_sync(~0U, word, distance);
    V other;
    memcpy(&other, words, sizeof(V));
    value += other;
  }
  return value;
}

/// The sum of term(k) from begin to end, which `lanes` neighbouring lanes share, in the first of them.
/// A stretch that would keep them long gets the whole warp, which must all call.
template <class Term>
__device__ __forceinline__ auto sum_stretch(Term term, int begin, int end, int lanes) {
  const auto sum_strided = [&](int from, int to, int stride) {
    decltype(term(0)) total{};
#pragma unroll 4
    for (int k = from + (threadIdx.x & (stride - 1)); k < to; k += stride) total += term(k);
    return sum_over_lanes(total, stride);
  };
  const bool is_long = end - begin > 48 * lanes;
  auto total = sum_strided(begin, is_long ? begin : end, lanes);
  for (unsigned waiting = __ballot_sync(~0U, is_long && (threadIdx.x & (lanes - 1)) == 0); waiting != 0;
       waiting &= waiting - 1) {
    const int owner = __ffs(waiting) - 1;
    const auto whole = sum_strided(__shfl_sync(~0U, begin, owner), __shfl_sync(~0U, end, owner), warp_size);
    if (threadIdx.x % warp_size == owner) total = whole;
  }
  return total;
}

/// The sum over the block, in its first thread.
template <int Threads = block_size, class V>
__device__ __forceinline__ V sum_over_block(V value) {
  constexpr int warps = Threads / warp_size;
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
template <int Threads, class K>
__device__ __forceinline__ void finish_reduction(const K& kernel, typename K::Sum sum, Share share,
                                                 const DeviceContext& context) {
  using Sum = typename K::Sum;
  static_assert(sizeof(Sum) <= DeviceContext::max_sum_bytes);
  sum = sum_over_block<Threads>(sum);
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
    for (unsigned b = threadIdx.x; b < share.blocks; b += Threads) sum += partial_sums[b];
    sum = sum_over_block<Threads>(sum);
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
