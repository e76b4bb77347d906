// The twin of the element-wise kernels, which keeps several loads a thread in flight.
#pragma once

#include "krylith/gpu/traversal.cuh"
#include "krylith/kernels/vectors/stream.hpp"

namespace krylith::gpu {

template <IsElementwise K>
struct Traversal<K> : TraversalDefaults {
  using At = ElementAs<typename K::Value>;
  using Loaded = decltype(std::declval<const K&>().load(At{}));
  static constexpr int batch = [] {
    if constexpr (requires { K::batch; }) {
      return K::batch;
    } else if constexpr (Reduces<K>) {
      return sizeof(Loaded) <= 8 ? 8 : sizeof(Loaded) <= 16 ? 4 : 2;
    } else {
      return sizeof(Loaded) <= 4 ? 8 : sizeof(Loaded) <= 16 ? 4 : 2;
    }
  }();
  Count n;

  Traversal(const K&, Count n, const Queue&) : n(n) {}
  __host__ __device__ Count tasks() const { return divide_up(n, batch * block_size); }

  __device__ void operator()(const K& kernel, Count task, auto& sum) const {
    const Count first = task * (batch * block_size) + threadIdx.x;
    const auto finish = [&](Count i, const Loaded& loaded) {
      if constexpr (Reduces<K>) {
        kernel.operation()(At{i}, loaded, sum);
      } else {
        kernel.operation()(At{i}, loaded);
      }
    };
    Loaded loaded[batch];
    if (first + (batch - 1) * block_size < n) {
#pragma unroll
      for (int k = 0; k < batch; ++k) loaded[k] = kernel.load(At{first + k * block_size});
#pragma unroll
      for (int k = 0; k < batch; ++k) finish(first + k * block_size, loaded[k]);
    } else if constexpr (batch > 1) {
#pragma unroll 1
      for (Count i = first; i < n; i += block_size) finish(i, kernel.load(At{i}));
    }
  }
};

}  // namespace krylith::gpu
