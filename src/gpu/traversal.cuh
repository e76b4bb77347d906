// A traversal says how blocks cover a kernel's indices: into how many tasks, and how a block does one.
// These are the general ones; row_fold.cuh and products.cuh have the twins.
#pragma once

#include "krylith/gpu/block.cuh"

namespace krylith::gpu {

struct NoSum {};

/// What a traversal has unless it says otherwise.
struct TraversalDefaults {
  static constexpr int threads = block_size, min_resident_blocks = 1;
  static constexpr int max_shared_bytes = 0;

  static constexpr bool even = true;  ///< All tasks take the same time
  static std::size_t shared_bytes(const auto& /*kernel*/) { return 0; }
};

/// One thread an index.
template <class K>
struct Traversal : TraversalDefaults {
  Count n;

  Traversal(const K&, Count n, const Queue&) : n(n) {}
  __host__ __device__ Count tasks() const { return divide_up(n, block_size); }

  __device__ void operator()(const K& kernel, Count task, auto& sum) const {
    const Element at{task * block_size + threadIdx.x};
    if (at.index >= n) return;
    if constexpr (Reduces<K>) {
      kernel(at, sum);
    } else {
      kernel(at);
    }
  }
};

template <UsesTeam K>
requires requires { typename K::Scratch; }
struct Traversal<K> : TraversalDefaults {
  static constexpr int teams = block_size / K::lanes, min_resident_blocks = 4;
  Count n;

  Traversal(const K&, Count n, const Queue&) : n(n) {}
  __host__ __device__ Count tasks() const { return divide_up(n, teams); }

  __device__ void operator()(const K& kernel, Count task, NoSum) const {
    __shared__ typename K::Scratch scratch[teams];
    const int member = threadIdx.x / K::lanes;
    if constexpr (K::lanes == 1) {
      if (task * teams + member < n)
        kernel(SerialTeam<typename K::Scratch>{scratch[member]}, task * teams + member);
    } else {
      const Team<K::lanes, typename K::Scratch> team{static_cast<int>(threadIdx.x % K::lanes),
                                                     scratch[member]};
      if (task * teams + member < n) kernel(team, task * teams + member);
      team.sync();
    }
  }
};

template <UsesTeam K>
struct Traversal<K> : TraversalDefaults {
  struct Lanes {
    int lane, size;
  };
  Count threads_needed;

  Traversal(const K& kernel, Count n, const Queue&) : threads_needed(n * kernel.lanes) {}
  __host__ __device__ Count tasks() const { return divide_up(threads_needed, block_size); }

  __device__ void operator()(const K& kernel, Count task, NoSum) const {
    const Count thread = task * block_size + threadIdx.x;
    const int lanes = kernel.lanes;
    if (thread < threads_needed)
      kernel(Lanes{static_cast<int>(thread & (lanes - 1)), lanes}, thread >> (__ffs(lanes) - 1));
  }
};

/// Block b takes tasks b, b + blocks, ... The groups of a reduction are neighbours in the grid, so that
/// what they all read is fetched once.
template <class K, class Walk>
__global__ void __launch_bounds__(Walk::threads, Walk::min_resident_blocks)
    run(const __grid_constant__ K shared, const Walk walk, const DeviceContext context) {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  if (context.gate != nullptr && *context.gate != 0) return;
  const unsigned groups = groups_of(shared);
  const Share share{blockIdx.x / groups, gridDim.x / groups, blockIdx.x % groups};
  with_prepared(shared, share.group, [&](const K& kernel) {
    if constexpr (Reduces<K>) {
      typename K::Sum sum{};
      for (Count task = share.block; task < walk.tasks(); task += share.blocks) walk(kernel, task, sum);
      if (wants_sum(kernel)) finish_reduction<Walk::threads>(kernel, sum, share, context);
    } else {
      NoSum none;
      for (Count task = share.block; task < walk.tasks(); task += share.blocks) walk(kernel, task, none);
    }
  });
}

template <class K, class Walk>
void launch_with(const K& kernel, const Walk& walk, const Queue& queue) {
  const Count groups = groups_of(kernel);
  const std::size_t shared_bytes = walk.shared_bytes(kernel);
  if (shared_bytes > 24 << 10) {
    check(cudaFuncSetAttribute(run<K, Walk>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               Walk::max_shared_bytes),
          "launching a kernel");
  }
  Count blocks = smaller<Count>(walk.tasks(), max_index / groups);
  if (Prepares<K> || (Reduces<K> && wants_sum(kernel))) {
    // Reading scalars and adding up sums cost each block a fixed time, so few blocks do many tasks each.
    static const int resident = [] {
      int count = 0;
      check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&count, run<K, Walk>, Walk::threads, 0),
            "launching a kernel");
      return count;
    }();

    const Count most = Count{resident} * queue.multiprocessors * (Walk::even ? 1 : 4);
    blocks = smaller(blocks, smaller(most, DeviceContext::max_partial_sums / groups));
  }
  if (blocks == 0 && !Reduces<K>) return;
  cudaLaunchAttribute overlap{cudaLaunchAttributeProgrammaticStreamSerialization};
  overlap.val.programmaticStreamSerializationAllowed = 1;

  const cudaLaunchConfig_t config{
      dim3(larger<Count>(blocks, 1) * groups), dim3(Walk::threads), shared_bytes, queue.stream, &overlap,
      queue.overlaps_launches ? 1U : 0U};
  check(cudaLaunchKernelEx(&config, run<K, Walk>, kernel, walk, queue.context), "launching a kernel");
}

/// A kernel with several traversals overloads this, to choose among them.
template <class K>
void launch_kernel(const K& kernel, Count n, const Queue& queue) {
  launch_with(kernel, Traversal<K>(kernel, n, queue), queue);
}

}  // namespace krylith::gpu
