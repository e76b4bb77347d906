// The CUDA backend: one stream and one memory pool on one device.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>
#include <thread>

#include "krylith/base/dense_call.hpp"
#include "krylith/base/profiler.hpp"
#include "krylith/base/streams.hpp"
#include "krylith/gpu/factory.hpp"
#include "krylith/gpu/runtime.hpp"
#include "krylith/kernels/groups.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith::gpu {

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the caller's next CUDA call would report it again.
  if (status == cudaErrorMemoryAllocation) fail<OutOfMemory>("the GPU ran out of memory while {}", doing);
  fail<BackendError>("the GPU failed while {}: {}", doing, cudaGetErrorString(status));
}

namespace {

/// Makes a device the current one, and then gives the caller's back.
class OnDevice {
 public:
  explicit OnDevice(int device) : device_(device) {
    cudaGetDevice(&before_);
    if (before_ != device) cudaSetDevice(device);
  }
  OnDevice(const OnDevice&) = delete;
  ~OnDevice() {
    if (before_ != device_) cudaSetDevice(before_);
  }

 private:
  int device_, before_ = 0;
};

/// Owns the handle that create(&handle, args...) makes.
template <class Handle, class... Parameters, class... Args>
auto owned(const char* doing, cudaError_t (*destroy)(Handle*), cudaError_t (*create)(Handle**, Parameters...),
           Args... args) {
  Handle* handle = nullptr;
  check(create(&handle, args...), doing);
  return std::shared_ptr<Handle>(handle, destroy);
}

auto make_stream(unsigned flags) {
  return owned("creating a stream", cudaStreamDestroy, cudaStreamCreateWithFlags, flags);
}

/// Marks what the stream holds now.
auto mark(cudaStream_t stream) {
  auto event = owned("ordering streams", cudaEventDestroy, cudaEventCreateWithFlags, cudaEventDisableTiming);
  check(cudaEventRecord(event.get(), stream), "ordering streams");
  return event;
}

class GpuBackend final : public Backend, public std::enable_shared_from_this<GpuBackend> {
 public:
  explicit GpuBackend(const BackendOptions& options) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, options.device), "describing itself");
    info_ = {"gpu", properties.name, options.device, properties.multiProcessorCount,
             static_cast<Count>(properties.totalGlobalMem)};
    const bool overlaps_launches = compiled_architecture() >= 90;

    // Our own stream is a blocking one, so that work on the caller's default stream is ordered with ours.
    if (options.stream == nullptr) own_stream_ = make_stream(cudaStreamDefault);
    side_stream_ = make_stream(cudaStreamNonBlocking);
    capture_stream_ = make_stream(cudaStreamNonBlocking);
    const cudaMemPoolProps pool{.allocType = cudaMemAllocationTypePinned,
                                .location = {cudaMemLocationTypeDevice, options.device}};
    pool_ = owned("creating a memory pool", cudaMemPoolDestroy, cudaMemPoolCreate, &pool);
    std::uint64_t keep_all = UINT64_MAX;
    check(cudaMemPoolSetAttribute(pool_.get(), cudaMemPoolAttrReleaseThreshold, &keep_all),
          "creating a memory pool");

    constexpr std::size_t sums_bytes = DeviceContext::max_partial_sums * DeviceContext::max_sum_bytes;
    constexpr std::size_t arrivals_bytes = DeviceContext::max_partial_sums * sizeof(unsigned);
    scratch_ = owned<void, std::size_t>("starting", cudaFree, cudaMalloc, sums_bytes + arrivals_bytes);
    staging_ = owned<void, std::size_t>("starting", cudaFreeHost, cudaMallocHost, staging_bytes);
    void* arrivals = static_cast<char*>(scratch_.get()) + sums_bytes;
    queue_ = {own_stream_ ? own_stream_.get() : static_cast<cudaStream_t>(options.stream),
              {nullptr, scratch_.get(), static_cast<unsigned*>(arrivals)},
              info_.processors,
              overlaps_launches};
    stream_ = queue_.stream;
    check(cudaMemsetAsync(arrivals, 0, arrivals_bytes, stream_), "starting");
  }

  ~GpuBackend() override { cudaStreamSynchronize(stream_); }

  [[nodiscard]] BackendInfo info() const override { return info_; }

  void* allocate(std::size_t bytes) override {
    const OnDevice guard(info_.device);
    void* block = nullptr;
    cudaError_t status = cudaMallocFromPoolAsync(&block, bytes, pool_.get(), stream_);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      trim();
      status = cudaMallocFromPoolAsync(&block, bytes, pool_.get(), stream_);
    }
    if (status != cudaSuccess) check(status, fmt::format("allocating {} bytes", bytes).c_str());
    return block;
  }

  void release(void* block, std::size_t /*bytes*/) noexcept override {
    const OnDevice guard(info_.device);
    cudaFreeAsync(block, stream_);
  }

  void copy(void* to, const void* from, std::size_t bytes, Transfer transfer) override {
    require_own_thread();
    const OnDevice guard(info_.device);
    const ProfileScope scope(transfer, *this, bytes);
    if (transfer == Transfer::to_host && bytes <= staging_bytes) {
      // Sums and counts are fetched all the time, and come sooner through pinned memory.
      const std::scoped_lock lock(mutex_);
      check(cudaMemcpyAsync(staging_.get(), from, bytes, cudaMemcpyDeviceToHost, stream_), "copying");
      synchronize();
      std::memcpy(to, staging_.get(), bytes);
      return;
    }
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "copying");
    // The driver has staged pageable memory by now, but reads pinned memory only when the copy runs.
    if (transfer == Transfer::to_host || (transfer == Transfer::from_host && is_pinned(from))) synchronize();
  }

  std::function<void()> deferred_copy(void* to, const void* from, std::size_t bytes,
                                      Transfer transfer) override {
    const OnDevice guard(info_.device);
    return [=, ready = mark(stream()), self = shared_from_this(), stream = side_stream_] {
      const OnDevice job_guard(self->info_.device);
      const ProfileScope scope(transfer, *self, bytes, true);
      check(cudaStreamWaitEvent(stream.get(), ready.get()), "copying");
      check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream.get()), "copying");
      check(cudaStreamSynchronize(stream.get()), "copying");
    };
  }

  void synchronize() override { check(cudaStreamSynchronize(stream_), "running its queued work"); }

  // The kernel writes straight to pinned memory, which saves an allocation and a copy.
  void fetch(void* to, std::size_t bytes, const std::function<void(void*)>& produce) override {
    const std::scoped_lock lock(mutex_);
    std::memset(staging_.get(), unwritten, bytes);
    produce(staging_.get());
    const ProfileScope scope(Transfer::to_host, *this, bytes);
    if (!sees_arrival(bytes)) synchronize();
    std::memcpy(to, staging_.get(), bytes);
  }

  [[nodiscard]] cudaStream_t stream() const {
    require_own_thread();
    return stream_;
  }

  void trim() {
    synchronize();
    cudaMemPoolTrimTo(pool_.get(), 0);
  }

  void order(cudaStream_t first, cudaStream_t then) const {
    if (first == then) return;
    const OnDevice guard(info_.device);
    check(cudaStreamWaitEvent(then, mark(first).get()), "ordering streams");
  }

  void launch(const std::type_info& type, const void* kernel, Count n) override {
    static const Launchers& launchers = *[] {
      auto* table = new Launchers;
      kernels::for_each_group([&]<class Group>() { add_launchers<Group>(*table); });
      return table;
    }();
    require_own_thread();
    const OnDevice guard(info_.device);
    const std::scoped_lock lock(mutex_);
    const ProfileScope scope(type, *this);
    launchers.at(type)(kernel, n, queue_);
  }

  void scan(const Index* counts, Count n, const kernels::Offsets& offsets) override {
    const OnDevice guard(info_.device);
    const ProfileScope scope("scan", *this, n * 2 * sizeof(Index));
    gpu::scan(counts, n, offsets, shared_from_this(), stream_);
  }

  void sort_segments(std::uint64_t* keys, Count key_count, const kernels::Offsets& offsets,
                     Count segments) override {
    const OnDevice guard(info_.device);
    const ProfileScope scope("sort", *this, key_count * 2 * sizeof(*keys));
    if (key_count > 0) gpu::sort_segments(keys, key_count, offsets, segments, shared_from_this(), stream_);
  }

  void run_dense(const DenseCall& call) override {
    const OnDevice guard(info_.device);
    const std::scoped_lock lock(mutex_);
    if (!dense_libraries_) dense_libraries_ = make_dense_libraries(*this, stream_);
    const ProfileScope scope(call.name(), *this);
    dense_libraries_(call);
  }

  // The capture has a stream of its own, since the caller's may be the legacy one, which cannot be captured.
  // Other threads' launches wait on the mutex, so only the body's are diverted to the capture.
  Replay record(const std::function<void()>& body, const void* gate) override {
    if (is_profiling()) return nullptr;  // The profiler cannot see into a graph.
    const OnDevice guard(info_.device);
    const std::scoped_lock lock(mutex_);
    check(cudaStreamBeginCapture(capture_stream_.get(), cudaStreamCaptureModeRelaxed), "recording");
    const Queue direct = queue_;
    queue_.stream = capture_stream_.get(), queue_.context.gate = static_cast<const int*>(gate);
    std::exception_ptr error;
    try {
      body();
    } catch (...) {
      error = std::current_exception();
    }
    queue_ = direct;
    cudaGraph_t captured = nullptr;
    const cudaError_t status = cudaStreamEndCapture(capture_stream_.get(), &captured);
    const std::unique_ptr<CUgraph_st, decltype(&cudaGraphDestroy)> graph(captured, cudaGraphDestroy);
    if (error) std::rethrow_exception(error);
    check(status, "recording");
    const auto executable =
        owned("recording", cudaGraphExecDestroy, cudaGraphInstantiateWithFlags, captured, 0);
    return [executable, self = shared_from_this()](int times) {
      const OnDevice replay_guard(self->info_.device);
      const std::scoped_lock replay_lock(self->mutex_);
      const ProfileScope scope("replay", *self);
      for (int i = 0; i < times; ++i) check(cudaGraphLaunch(executable.get(), self->stream_), "replaying");
    };
  }

 private:
  static constexpr std::size_t staging_bytes = 1 << 16;
  static constexpr unsigned char unwritten = 0xA7;

  /// On another thread the per-thread handle names another stream, whose work would race with ours.
  void require_own_thread() const {
    if (stream_ == cudaStreamPerThread && std::this_thread::get_id() != creator_)
      fail("this backend runs on another thread's default stream; call make_backend on each thread");
  }

  /// Watches for a short while for every staged byte to change, which shows sooner than the kernel's end.
  /// A byte that happens to keep its value, or a failure, is left to the stream.
  bool sees_arrival(std::size_t bytes) const {
    const auto* staged = static_cast<const volatile unsigned char*>(staging_.get());
    for (int round = 0; round < 64; ++round) {
      for (int look = 0; look < 4096; ++look) {
        if (std::any_of(staged, staged + bytes, [](unsigned char byte) { return byte == unwritten; }))
          continue;
        std::atomic_thread_fence(std::memory_order_acquire);
        return true;
      }
      if (cudaStreamQuery(stream_) != cudaErrorNotReady) break;
    }
    return false;
  }

  static bool is_pinned(const void* address) {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, address), "copying");
    return attributes.type != cudaMemoryTypeUnregistered;
  }

  BackendInfo info_;
  std::shared_ptr<CUstream_st> own_stream_, side_stream_, capture_stream_;
  std::shared_ptr<CUmemPoolHandle_st> pool_;
  std::shared_ptr<void> scratch_, staging_;
  cudaStream_t stream_;
  std::thread::id creator_ = std::this_thread::get_id();
  std::recursive_mutex mutex_;
  Queue queue_;
  std::function<void(const DenseCall&)> dense_libraries_;
};

}  // namespace

BackendPtr make_backend(const BackendOptions& options) {
  int devices = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&devices); status != cudaSuccess) {
    cudaGetLastError();
    fail<BackendError>("no GPU is available: {}",
                       status == cudaErrorInsufficientDriver
                           ? "the NVIDIA driver is missing, or too old for this build"
                           : cudaGetErrorString(status));
  }
  if (options.device >= devices)
    fail<BackendError>("there is no GPU {}: this machine has {}", options.device, devices);
  const OnDevice guard(options.device);
  return std::make_shared<GpuBackend>(options);
}

}  // namespace krylith::gpu

namespace krylith {

void* native_stream(const Backend& backend) {
  const auto* device = dynamic_cast<const gpu::GpuBackend*>(&backend);
  return device == nullptr ? nullptr : device->stream();
}

void wait_for_stream(Backend& backend, void* stream) {
  if (const auto* device = dynamic_cast<const gpu::GpuBackend*>(&backend))
    device->order(static_cast<cudaStream_t>(stream), device->stream());
}

void make_stream_wait(void* stream, Backend& backend) {
  if (const auto* device = dynamic_cast<const gpu::GpuBackend*>(&backend))
    device->order(device->stream(), static_cast<cudaStream_t>(stream));
}

void release_unused_memory(Backend& backend) {
  if (auto* device = dynamic_cast<gpu::GpuBackend*>(&backend)) device->trim();
}

cudaStream_t cuda_stream(const Backend& backend) {
  void* stream = native_stream(backend);
  if (stream == nullptr)
    fail("backend '{}' has no CUDA stream; move the data to a GPU first", backend.info().name);
  return static_cast<cudaStream_t>(stream);
}

}  // namespace krylith
