// How the GPU runs kernels over small matrices. Their scratch is large, so blocks are small, to fit more.
#pragma once

#include "krylith/gpu/traversal.cuh"
#include "krylith/kernels/batched.hpp"

namespace krylith::gpu {

/// Lanes of a warp whose teams all take the same steps.
template <int Lanes, class Scratch>
struct LockstepTeam {
  static constexpr int size = Lanes;
  int lane;
  Scratch& scratch;

  __device__ void sync() const { __syncwarp(); }
  template <class V>
  __device__ V sum(V value) const {
    return sum_over_lanes(value, Lanes);
  }
  template <class V>
  __device__ V from_lane(V value, int source) const {
    if constexpr (std::is_arithmetic_v<V>) {
      return __shfl_sync(~0U, value, source, Lanes);
    } else {
      return {from_lane(value.re, source), from_lane(value.im, source)};
    }
  }
};

template <class K>
struct SmallMatrices : TraversalDefaults {
  using Scratch = typename K::Scratch;
  static constexpr int threads = sizeof(Scratch) > 16 << 10 ? warp_size : 2 * warp_size;
  static constexpr int teams = threads / K::lanes, max_shared_bytes = teams * sizeof(Scratch);
  Count n;

  static std::size_t shared_bytes(const K& /*kernel*/) { return max_shared_bytes; }
  __host__ __device__ Count tasks() const { return divide_up(n, teams); }

  __device__ void operator()(const K& kernel, Count task, NoSum) const {
    extern __shared__ __align__(64) unsigned char small_matrices[];
    const int member = threadIdx.x / K::lanes;
    const LockstepTeam<K::lanes, Scratch> team{static_cast<int>(threadIdx.x % K::lanes),
                                               reinterpret_cast<Scratch*>(small_matrices)[member]};
    // To stay in step, a team that is left over repeats the last matrix, and writes the same results.
    kernel(team, smaller(task * teams + member, n - 1));
    team.sync();
  }
};

template <template <class, int> class Kernel, class T, int Size>
requires std::is_base_of_v<SmallMatrixKernel<T, Size>, Kernel<T, Size>>
void launch_kernel(const Kernel<T, Size>& kernel, Count n, const Queue& queue) {
  launch_with(kernel, SmallMatrices<Kernel<T, Size>>{{}, n}, queue);
}

}  // namespace krylith::gpu
