// Large blocks of host memory. Fresh pages cost a fault and a clearing each, which is a fifth of a multigrid
// set-up, so released ones are used again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <set>
#include <vector>

namespace krylith::host {

class PagePool {
 public:
  /// Null if the system has no more.
  void* allocate(std::size_t bytes);
  /// The system may take the pages back whenever it needs them.
  void release(void* block, std::size_t bytes) noexcept;

 private:
  struct Region {
    char* begin;
    std::size_t bytes;
    std::map<char*, char*> taken;      ///< From the start of each block to its end
    std::set<std::uintptr_t> touched;  ///< The numbers of the huge pages that may be in memory
    std::size_t most_pages = 0;        ///< That the blocks have needed at one time

    /// The lowest gap that is large enough, so that few pages are ever touched. Null if there is none.
    char* take(std::size_t size);
    /// Gives back the pages of gaps, so that they never raise the peak of the process.
    void trim();
  };

  std::mutex mutex_;
  std::vector<Region> regions_;
};

}  // namespace krylith::host
