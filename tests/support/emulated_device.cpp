#include "emulated_device.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <utility>

#include "krylith/base/profiler.hpp"
#include "krylith/kernels/memory.hpp"
#include "krylith/utils/error.hpp"

namespace krylith::testing {
namespace {

constexpr std::size_t alignment = 64, capacity = std::size_t{16} << 30;
constexpr std::byte poison{0xFF};  // NaN as a value, -1 as an index
const std::size_t page = sysconf(_SC_PAGESIZE);

std::size_t round_up(std::size_t n, std::size_t unit) { return (n + unit - 1) / unit * unit; }

/// For faults that are found where nothing may be thrown.
[[noreturn]] void fault(const char* what) {
  std::fprintf(stderr, "emulated device: %s\n", what);
  std::abort();
}

}  // namespace

EmulatedDevice::~EmulatedDevice() {
  synchronize();
  if (!blocks_.empty()) fault("a block was never released");
}

EmulatedDevice::Counters EmulatedDevice::counters() const {
  const std::lock_guard lock(mutex_);
  return counters_;
}

BackendInfo EmulatedDevice::info() const {
  return {.name = "emulated",
          .description = "A device emulated on the host",
          .device = device_,
          .processors = 1,
          .memory_bytes = capacity};
}

void* EmulatedDevice::allocate(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  require_not_recording("allocate");
  if (successes_left_-- == 0 || bytes > capacity) throw OutOfMemory("the emulated device is out of memory");
  const std::size_t padded = round_up(std::max<std::size_t>(bytes, 1), alignment);
  const std::size_t page_bytes = round_up(padded, page);
  void* mapping = mmap(nullptr, page_bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw OutOfMemory("the host cannot back the emulated device");
  std::byte* pages = static_cast<std::byte*>(mapping) + page;
  std::byte* data = pages + page_bytes - padded;
  blocks_[data] = {pages, page_bytes, bytes};
  queue_.emplace_back([=] { std::fill_n(pages, page_bytes, poison); });
  ++counters_.allocations;
  counters_.allocated_bytes += bytes;
  counters_.live_bytes += bytes;
  return data;
}

void EmulatedDevice::release(void* block, std::size_t bytes) noexcept {
  const std::lock_guard lock(mutex_);
  const auto found = blocks_.find(static_cast<std::byte*>(block));
  if (found == blocks_.end() || found->second.released) fault("released a block that is not live");
  if (found->second.bytes != bytes) fault("released a block with the wrong size");
  found->second.released = true;
  counters_.live_bytes -= bytes;
  queue_.emplace_back([this, data = found->first] { unmap(data); });
}

void EmulatedDevice::unmap(const std::byte* data) {
  const Block block = blocks_.extract(data).mapped();
  const std::byte *begin = block.pages, *end = begin + block.page_bytes;
  const auto is_intact = [](std::byte value) { return value == poison; };
  if (!std::all_of(begin, data, is_intact) || !std::all_of(data + block.bytes, end, is_intact)) {
    fault("a kernel wrote outside its array");
  }
  munmap(block.pages - page, block.page_bytes + 2 * page);
}

bool EmulatedDevice::owns(const void* address, std::size_t bytes) const {
  const auto* first = static_cast<const std::byte*>(address);
  const auto above = blocks_.upper_bound(first);
  if (above == blocks_.begin()) return false;
  const auto& [data, block] = *std::prev(above);
  return !block.released && first + bytes <= data + block.bytes;
}

void EmulatedDevice::copy(void* to, const void* from, std::size_t bytes, Transfer transfer) {
  const std::lock_guard lock(mutex_);
  require_not_recording("copy");
  if (bytes == 0) return;
  const ProfileScope scope(transfer, *this, bytes);
  if (owns(to, bytes) == (transfer == Transfer::to_host) ||
      owns(from, bytes) == (transfer == Transfer::from_host)) {
    throw BackendError("the addresses of a copy do not lie where its direction says");
  }
  if (transfer == Transfer::from_host) {
    const auto* first = static_cast<const char*>(from);
    queue_.emplace_back(
        [to, staged = std::string(first, bytes)] { std::memcpy(to, staged.data(), staged.size()); });
  } else {
    queue_.emplace_back([=] { std::memcpy(to, from, bytes); });
  }
  if (transfer != Transfer::within) ++counters_.transfers, counters_.transferred_bytes += bytes;
  if (transfer == Transfer::to_host) synchronize();
}

Work EmulatedDevice::deferred_copy(void* to, const void* from, std::size_t bytes, Transfer transfer) {
  return [=, this] {
    if (link_.try_lock_for(std::chrono::seconds(20))) link_.unlock();
    copy(to, from, bytes, transfer);
  };
}

void EmulatedDevice::protect(int access) {
  for (const auto& [data, block] : blocks_) {
    if (mprotect(block.pages, block.page_bytes, access) != 0) fault("mprotect failed");
  }
}

void EmulatedDevice::synchronize() {
  const std::lock_guard lock(mutex_);
  if (recording_) fault("synchronized while recording");
  if (queue_.empty()) return;
  protect(PROT_READ | PROT_WRITE);
  for (const Work& work : std::exchange(queue_, {})) work();
  protect(PROT_NONE);
}

void EmulatedDevice::fetch(void* to, std::size_t bytes, const std::function<void(void*)>& produce) {
  const std::lock_guard lock(mutex_);
  require_not_recording("fetch");
  std::ranges::fill(fetched_, poison);
  produce(fetched_);
  const ProfileScope scope(Transfer::to_host, *this, bytes);
  ++counters_.transfers, counters_.transferred_bytes += bytes;
  synchronize();
  std::memcpy(to, fetched_, bytes);
}

void EmulatedDevice::require_not_recording(const char* call) const {
  if (recording_) throw BackendError(std::string(call) + " cannot be recorded");
}

void EmulatedDevice::enqueue_launch(Work work) {
  const std::lock_guard lock(mutex_);
  if (recording_) return recording_->push_back(std::move(work));
  ++counters_.launches;
  queue_.push_back(std::move(work));
}

void EmulatedDevice::launch(const std::type_info& type, const void* kernel, Count n) {
  const ProfileScope scope(type, *this);
  enqueue_launch(plain_launch(type, kernel, n));
}

void EmulatedDevice::scan(const Index* counts, Count n, const kernels::Offsets& offsets) {
  require_not_recording("scan");
  enqueue_launch([=] {
    offsets.set(0, 0);
    for (Count i = 0; i < n; ++i) offsets.set(i + 1, offsets[i] + counts[i]);
  });
}

void EmulatedDevice::sort_segments(std::uint64_t* keys, Count /*key_count*/, const kernels::Offsets& offsets,
                                   Count segments) {
  require_not_recording("sort_segments");
  enqueue_launch([=] {
    for (Count s = 0; s < segments; ++s) std::sort(keys + offsets[s], keys + offsets[s + 1]);
  });
}

void EmulatedDevice::run_dense(const DenseCall& call) {
  require_not_recording("run_dense");
  enqueue_launch(plain_dense_call(call));
}

Replay EmulatedDevice::record(const Work& body, const void* gate) {
  if (is_profiling()) return nullptr;
  const std::lock_guard lock(mutex_);
  require_not_recording("record");
  auto launches = std::make_shared<std::vector<Work>>();
  recording_ = launches.get();
  try {
    body();
  } catch (...) {
    recording_ = nullptr;
    throw;
  }
  recording_ = nullptr;

  const Work once = [this, launches, gate] {
    for (const Work& work : *launches) {
      if (gate && *static_cast<const int*>(gate) != 0) return;
      ++counters_.launches;
      work();
    }
  };
  return [this, once](int times) {
    const std::lock_guard replay_lock(mutex_);
    require_not_recording("a replay");
    queue_.insert(queue_.end(), times, once);
  };
}

}  // namespace krylith::testing
