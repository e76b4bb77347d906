// Exchanges between the lanes of a warp, which must all call.
#pragma once

#include "krylith/gpu/block.cuh"

namespace krylith::gpu {

/// The value of the lane whose number differs from this one's in the given bit.
template <class V>
__device__ __forceinline__ V from_partner(V value, int bit) {
  if constexpr (std::is_arithmetic_v<V>) {
    return __shfl_xor_sync(~0U, value, bit);
  } else {
    return {from_partner(value.re, bit), from_partner(value.im, bit)};
  }
}

/// Sums N values over the warp for little more than the price of one, since each exchange halves what a lane
/// keeps. The lanes get the sums in order, warp_size / N lanes each.
template <int Bit = warp_size / 2, class V, int N>
__device__ __forceinline__ V sum_each_over_warp(const V (&values)[N]) {
  if constexpr (N == 1) {
    return sum_over_lanes(values[0], 2 * Bit);
  } else {
    const bool upper = threadIdx.x & Bit;
    V kept[N / 2];
#pragma unroll
    for (int k = 0; k < N / 2; ++k) {
      const V low = values[k], high = values[k + N / 2];
      kept[k] = (upper ? high : low) + from_partner(upper ? low : high, Bit);
    }
    return sum_each_over_warp<Bit / 2>(kept);
  }
}

}  // namespace krylith::gpu
