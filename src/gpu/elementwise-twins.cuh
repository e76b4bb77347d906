// The twin of the element-wise kernels, which keeps several loads a thread in flight.
#pragma once

#include "krylith/gpu/traversal.cuh"
#include "krylith/kernels/vectors/reductions.hpp"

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
    if constexpr (requires { K::backwards; }) task = K::backwards ? tasks() - 1 - task : task;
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
    } else if constexpr (!Reduces<K>) {
#pragma unroll 1
      for (Count i = first; batch > 1 && i < n; i += block_size) finish(i, kernel.load(At{i}));
    } else {
      // The caller waits for the last task, so its loads must not wait for each other either.
      const int rest = n - first;
#pragma unroll
      for (int k = 0; k < batch; ++k)
        loaded[k] = k * block_size < rest ? kernel.load(At{first + k * block_size}) : Loaded{};
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        if (k * block_size < rest) finish(first + k * block_size, loaded[k]);
      }
    }
  }
};

/// A thread finds the best of its batch in x's own precision, and ranks only that one.
template <class R>
struct Traversal<Fold<FindLeader<R>>> : TraversalDefaults {
  static constexpr int batch = FindLeader<R>::batch;
  Count n;

  Traversal(const Fold<FindLeader<R>>&, Count n, const Queue&) : n(n) {}
  __host__ __device__ Count tasks() const { return divide_up(n, batch * block_size); }

  __device__ void operator()(const Fold<FindLeader<R>>& kernel, Count task, Leader<double>& leader) const {
    const Count first = task * (batch * block_size) + threadIdx.x;
    const int rest = smaller<Count>(n - first, batch * block_size);
    if (rest <= 0) return;
    const R sign = kernel.sign;
    R values[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) values[k] = k * block_size < rest ? kernel.x[first + k * block_size] : 0;
    R best = sign * values[0];
    int place = 0;
#pragma unroll
    for (int k = 1; k < batch; ++k) {
      const R value = sign * values[k];
      if (k * block_size < rest && !(value <= best) && !isnan(best)) best = value, place = k * block_size;
    }
    kernel.operation()(ElementAs<double>{first + place}, double{sign * best}, leader);
  }
};

}  // namespace krylith::gpu
