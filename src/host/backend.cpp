#include "krylith/host/backend.hpp"

#include <hwy/targets.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "krylith/base/profiler.hpp"
#include "krylith/host/launchers.hpp"
#include "krylith/host/page_pool.hpp"
#include "krylith/host/parallel.hpp"
#include "krylith/kernels/groups.hpp"
#include "krylith/kernels/memory.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith::host {
namespace {

constexpr std::size_t pooled_bytes = 1 << 17, alignment = 64;

/// Never destroyed, since arrays may outlive main.
PagePool& pool() {
  static auto* pages = new PagePool;
  return *pages;
}

/// Calls body(task, begin, end) on the stretches of `size` that cover n items.
template <class Body>
void for_each_stretch(Count n, Count size, int threads, Schedule schedule, const Body& body) {
  parallel_for(kernels::divide_up(n, size), threads, schedule,
               [&](Count task) { body(task, task * size, std::min(n, (task + 1) * size)); });
}

[[gnu::noinline]] Launchers::mapped_type find_launcher(const std::type_info& type) {
  static const Launchers& launchers = *[] {
    auto* table = new Launchers;
    kernels::for_each_group([&]<class Group>() { add_launchers<Group>(*table); });
    return table;
  }();
  return launchers.at(type);
}

}  // namespace

int HostBackend::threads() const { return team_size(threads_); }

BackendInfo HostBackend::info() const {
  const auto targets = hwy::SupportedTargets() & HWY_TARGETS;
  return {.name = "host",
          .description = fmt::format("CPU with {}", hwy::TargetName(targets & -targets)),
          .processors = threads(),
          .memory_bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE)};
}

void* HostBackend::allocate(std::size_t bytes) {
  void* block = bytes >= pooled_bytes
                    ? pool().allocate(bytes)
                    : std::aligned_alloc(alignment, kernels::divide_up(bytes, alignment) * alignment);
  if (block == nullptr) fail<OutOfMemory>("cannot allocate {} bytes of host memory", bytes);
  return block;
}

void HostBackend::release(void* block, std::size_t bytes) noexcept {
  bytes >= pooled_bytes ? pool().release(block, bytes) : std::free(block);
}

void HostBackend::copy(void* to, const void* from, std::size_t bytes, Transfer /*transfer*/) {
  const ProfileScope scope(Transfer::within, *this, bytes);
  constexpr std::size_t stretch = 1 << 15;
  if (bytes > 0 && bytes <= stretch) return static_cast<void>(std::memcpy(to, from, bytes));
  for_each_stretch(bytes, stretch, threads(), Schedule::even, [&](Count, Count begin, Count end) {
    std::memcpy(static_cast<char*>(to) + begin, static_cast<const char*>(from) + begin, end - begin);
  });
}

void HostBackend::launch(const std::type_info& type, const void* kernel, Count n) {
  // The table hashes the type's name, which takes longer than a short vector's arithmetic.
  static thread_local std::pair<const std::type_info*, Launchers::mapped_type> recent[256];
  auto& [known, launcher] = recent[reinterpret_cast<std::uintptr_t>(&type) / 8 % std::size(recent)];
  if (known != &type) launcher = find_launcher(type), known = &type;
  const ProfileScope scope(type, *this);
  launcher(kernel, n, threads_);
}

void HostBackend::scan(const Index* counts, Count n, const kernels::Offsets& offsets) {
  const ProfileScope scope("scan", *this, n * 2 * sizeof(Index));
  constexpr Count size = 1 << 14;
  std::vector<Count> starts(kernels::divide_up(n, size));
  for_each_stretch(n, size, threads(), Schedule::even, [&](Count task, Count begin, Count end) {
    starts[task] = std::accumulate(counts + begin, counts + end, Count{0});
  });
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), Count{0});
  offsets.set(0, 0);
  for_each_stretch(n, size, threads(), Schedule::even, [&](Count task, Count begin, Count end) {
    for (Count i = begin, total = starts[task]; i < end; ++i) offsets.set(i + 1, total += counts[i]);
  });
}

void HostBackend::sort_segments(std::uint64_t* keys, Count key_count, const kernels::Offsets& offsets,
                                Count segments) {
  const ProfileScope scope("sort", *this, key_count * 2 * sizeof(*keys));
  for_each_stretch(segments, 256, threads(), Schedule::uneven, [&](Count, Count begin, Count end) {
    for (Count i = begin; i < end; ++i) std::sort(keys + offsets[i], keys + offsets[i + 1]);
  });
}

}  // namespace krylith::host
