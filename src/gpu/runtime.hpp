// What the parts of the CUDA backend share.
#pragma once

#include <cuda_runtime_api.h>

#include <typeindex>
#include <unordered_map>

#include "krylith/base/backend.hpp"

namespace krylith::gpu {

/// Throws BackendError, saying what was being done.
void check(cudaError_t status, const char* doing);

/// What every kernel is told beside its own arguments.
struct DeviceContext {
  static constexpr int max_partial_sums = 8448, max_sum_bytes = 128;

  const int* gate;     ///< If this is there and not zero, the launch does nothing
  void* partial_sums;  ///< One for each block of a reduction
  unsigned* arrivals;  ///< The blocks that have finished, for each group. Zero between launches.
};

struct Queue {
  cudaStream_t stream;
  DeviceContext context;
  int multiprocessors;
  bool overlaps_launches;  ///< A kernel may be set up while the one before it runs
};

using Launchers =
    std::unordered_map<std::type_index, void (*)(const void* kernel, Count n, const Queue& queue)>;

/// Defined once for each group of kernels, by compile_group.hpp.
template <class Group>
void add_launchers(Launchers& launchers);

/// The architecture, such as 90, whose code runs on the current device. Throws if there is none.
int compiled_architecture();

void scan(const Index* counts, Count n, const kernels::Offsets& offsets, const BackendPtr& backend,
          cudaStream_t stream);
void sort_segments(std::uint64_t* keys, Count key_count, const kernels::Offsets& offsets, Count segments,
                   const BackendPtr& backend, cudaStream_t stream);

/// Runs calls through cuBLAS and cuSOLVER, on the current device, with workspaces from the backend.
std::function<void(const DenseCall&)> make_dense_libraries(Backend& backend, cudaStream_t stream);

}  // namespace krylith::gpu
