#include "krylith/host/page_pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>

namespace krylith::host {
namespace {

constexpr std::size_t huge_page = 2 << 20, region_bytes = 1 << 30;

/// An odd number of these. Otherwise element i of all the vectors in a loop could compete for one cache set.
std::size_t padded(std::size_t bytes) {
  constexpr std::size_t unit = 4096 + 256;
  return ((bytes + unit - 1) / unit | 1) * unit;
}

std::uintptr_t page_of(const char* address) { return reinterpret_cast<std::uintptr_t>(address) / huge_page; }

char* map_pages(std::size_t bytes) {
  void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  madvise(pages, bytes, MADV_HUGEPAGE);
  return static_cast<char*>(pages);
}

}  // namespace

char* PagePool::Region::take(std::size_t size) {
  char* gap = begin;
  for (const auto& [first, end] : taken) {
    if (static_cast<std::size_t>(first - gap) >= size) break;
    gap = end;
  }
  if (static_cast<std::size_t>(begin + bytes - gap) < size) return nullptr;
  taken.emplace(gap, gap + size);
  for (std::uintptr_t page = page_of(gap); page <= page_of(gap + size - 1); ++page) touched.insert(page);
  trim();
  return gap;
}

void PagePool::Region::trim() {
  std::size_t live = 0;
  for (const auto& [first, end] : taken) live += end - first;
  most_pages = std::max(most_pages, live / huge_page + 2);
  for (auto page = touched.end(); touched.size() > most_pages && page != touched.begin();) {
    const auto offset =
        static_cast<std::ptrdiff_t>(*--page * huge_page - reinterpret_cast<std::uintptr_t>(begin));
    if (offset < 0 || offset + huge_page > bytes) continue;
    const auto next = taken.lower_bound(begin + offset + huge_page);
    if (next != taken.begin() && std::prev(next)->second > begin + offset) continue;
    madvise(begin + offset, huge_page, MADV_DONTNEED);
    page = touched.erase(page);
  }
}

void* PagePool::allocate(std::size_t bytes) {
  const std::size_t size = padded(bytes);
  const std::scoped_lock lock(mutex_);
  for (Region& region : regions_) {
    if (char* block = region.take(size)) return block;
  }
  std::erase_if(regions_, [](const Region& r) { return r.taken.empty() && munmap(r.begin, r.bytes) == 0; });
  // Under a limit on the address space, there may be room for just the block.
  for (const std::size_t wanted : {std::max(size, region_bytes), size}) {
    if (char* pages = map_pages(wanted)) return regions_.emplace_back(Region{pages, wanted}).take(size);
  }
  return nullptr;
}

void PagePool::release(void* block, std::size_t bytes) noexcept {
  char* begin = static_cast<char*>(block);
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(block) % huge_page;
  if (bytes >= lead + huge_page) madvise(begin + lead, (bytes - lead) / huge_page * huge_page, MADV_FREE);
  const std::scoped_lock lock(mutex_);
  for (Region& region : regions_) region.taken.erase(begin);
}

}  // namespace krylith::host
