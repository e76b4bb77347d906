// The only file that includes CUB, whose headers dominate nvcc's time.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "krylith/base/array.hpp"
#include "krylith/gpu/runtime.hpp"
#include "krylith/kernels/memory.hpp"

namespace krylith::gpu {
namespace {

__global__ void probe() {}

/// A CUB call first says how much workspace it needs.
template <class Call>
void with_workspace(const BackendPtr& backend, const char* doing, Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes), doing);
  const Memory workspace(bytes + 1, 1, backend);
  check(call(workspace.data(), bytes), doing);
}

template <class Offset>
struct CountOrEnd {
  const Index* counts;
  Count n;
  __host__ __device__ Offset operator()(Count i) const { return i < n ? counts[i] : 0; }
};

template <class Offset>
void scan_into(const Index* counts, Count n, void* offsets, const BackendPtr& backend, cudaStream_t stream) {
  const auto input =
      thrust::make_transform_iterator(thrust::counting_iterator<Count>(0), CountOrEnd<Offset>{counts, n});
  with_workspace(backend, "scanning", [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceScan::ExclusiveSum(workspace, bytes, input, static_cast<Offset*>(offsets), n + 1,
                                         stream);
  });
}

constexpr int short_segment = 768, sorting_warps = 4;

/// A warp sorts each short segment of distinct keys by counting the smaller ones, which beats CUB several
/// times over on the rows of a mesh. It raises the flag at a long one.
__global__ void sort_short_segments(std::uint64_t* keys, kernels::Offsets offsets, Count segments,
                                    Index* has_long) {
  __shared__ std::uint64_t copies[sorting_warps][short_segment];
  const Count segment = Count{blockIdx.x} * sorting_warps + threadIdx.y;
  if (segment >= segments) return;
  const Count length = offsets[segment + 1] - offsets[segment];
  if (length > short_segment) return kernels::raise(*has_long);
  std::uint64_t *own = keys + offsets[segment], *copy = copies[threadIdx.y];
  for (int k = threadIdx.x; k < length; k += blockDim.x) copy[k] = own[k];
  __syncwarp();
  for (int k = threadIdx.x; k < length; k += blockDim.x) {
    const std::uint64_t key = copy[k];
    int rank = 0;
    for (int other = 0; other < length; ++other) rank += copy[other] < key;
    own[rank] = key;
  }
}

struct OffsetAt {
  kernels::Offsets offsets;
  __host__ __device__ Count operator()(Count i) const { return offsets[i]; }
};

}  // namespace

int compiled_architecture() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, probe), "loading its code");
  return attributes.ptxVersion;
}

void scan(const Index* counts, Count n, const kernels::Offsets& offsets, const BackendPtr& backend,
          cudaStream_t stream) {
  (offsets.wide ? scan_into<Count> : scan_into<Index>)(counts, n, offsets.pointer, backend, stream);
}

void sort_segments(std::uint64_t* keys, Count key_count, const kernels::Offsets& offsets, Count segments,
                   const BackendPtr& backend, cudaStream_t stream) {
  const Array<Index> has_long(1, backend);
  check(cudaMemsetAsync(has_long.data(), 0, sizeof(Index), stream), "sorting");
  sort_short_segments<<<kernels::divide_up(segments, sorting_warps), dim3(32, sorting_warps), 0, stream>>>(
      keys, offsets, segments, has_long.data());
  check(cudaGetLastError(), "sorting");
  if (has_long.get(0) == 0) return;

  const Memory spare(key_count, sizeof(*keys), backend);
  cub::DoubleBuffer<std::uint64_t> buffers(keys, static_cast<std::uint64_t*>(spare.data()));
  const auto begins = thrust::make_transform_iterator(thrust::counting_iterator<Count>(0), OffsetAt{offsets});
  with_workspace(backend, "sorting", [&](void* workspace, std::size_t& bytes) {
    return cub::DeviceSegmentedSort::SortKeys(workspace, bytes, buffers, key_count, segments, begins,
                                              begins + 1, stream);
  });
  if (buffers.Current() != keys)
    backend->copy(keys, buffers.Current(), key_count * sizeof(*keys), Transfer::within);
}

}  // namespace krylith::gpu
