// How the GPU runs a batch of small systems: a warp each, with only as much scratch as they need.
#pragma once

#include "krylith/gpu/traversal.cuh"
#include "krylith/kernels/system.hpp"

namespace krylith::gpu {

/// A block is one warp, so that a slow system holds up no other.
template <class T>
struct WarpForEachSystem : TraversalDefaults {
  using K = SolveSystems<T>;
  static constexpr int threads = warp_size, min_resident_blocks = is_complex<T> ? 16 : 20;
  static constexpr int max_shared_bytes = sizeof(typename K::Scratch);
  Count n;

  struct Warp : Team<warp_size, typename K::Scratch> {
    template <class V>
    __device__ V sum(V value) const {
      return sum_over_lanes(value, warp_size);
    }
  };

  static std::size_t shared_bytes(const K& kernel) {
    return kernel.workspace ? 0 : kernel.values_needed() * sizeof(T);
  }
  __host__ __device__ Count tasks() const { return n; }

  __device__ void operator()(const K& kernel, Count system, NoSum) const {
    extern __shared__ double2 dynamic_memory[];
    kernel(Warp{{static_cast<int>(threadIdx.x), *reinterpret_cast<typename K::Scratch*>(dynamic_memory)}},
           system);
    __syncwarp();
  }
};

template <class T>
void launch_kernel(const SolveSystems<T>& kernel, Count n, const Queue& queue) {
  launch_with(kernel, WarpForEachSystem<T>{{}, n}, queue);
}

}  // namespace krylith::gpu
