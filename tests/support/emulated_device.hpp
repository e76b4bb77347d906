// A backend that behaves like a GPU without being one, written only against the plug-in interface.
// The host cannot touch its memory, and nothing runs until the host waits for a result.
#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <vector>

#include "krylith/base/backend.hpp"

namespace krylith::testing {

using Work = std::function<void()>;

/// Copies the kernel, and returns work that runs its plain form over n indices.
Work plain_launch(const std::type_info& type, const void* kernel, Count n);
/// Checks the call as BLAS would, and returns work that does it by the textbook's loops.
Work plain_dense_call(const DenseCall& call);

class EmulatedDevice : public Backend {
 public:
  struct Counters {
    Count launches = 0;   ///< Replayed ones too, unless the gate stopped them
    Count transfers = 0;  ///< Between host and device
    Count transferred_bytes = 0;
    Count allocations = 0;
    Count allocated_bytes = 0;  ///< Released ones too
    Count live_bytes = 0;
  };

  explicit EmulatedDevice(int device = 0) : device_(device) {}
  ~EmulatedDevice() override;

  [[nodiscard]] Counters counters() const;
  /// Lets this many allocations succeed, and fails the next. A negative number fails none.
  void fail_allocation_after(Count successes) { successes_left_ = successes; }
  /// Deferred copies stall while the lock is held. They give up waiting in the end, so that no test hangs.
  [[nodiscard]] auto hold_deferred_copies() { return std::unique_lock(link_); }

  [[nodiscard]] BackendInfo info() const override;
  void* allocate(std::size_t bytes) override;
  void release(void* block, std::size_t bytes) noexcept override;
  void copy(void* to, const void* from, std::size_t bytes, Transfer transfer) override;
  Work deferred_copy(void* to, const void* from, std::size_t bytes, Transfer transfer) override;
  void synchronize() override;
  void fetch(void* to, std::size_t bytes, const std::function<void(void*)>& produce) override;
  void launch(const std::type_info& type, const void* kernel, Count n) override;
  void scan(const Index* counts, Count n, const kernels::Offsets& offsets) override;
  void sort_segments(std::uint64_t* keys, Count key_count, const kernels::Offsets& offsets,
                     Count segments) override;
  void run_dense(const DenseCall& call) override;
  Replay record(const Work& body, const void* gate) override;

 private:
  /// Pages between two guard pages. The data ends as close to the upper one as its alignment allows.
  struct Block {
    std::byte* pages;
    std::size_t page_bytes, bytes;
    bool released = false;
  };

  [[nodiscard]] bool owns(const void* address, std::size_t bytes) const;
  void require_not_recording(const char* call) const;
  void enqueue_launch(Work work);
  void protect(int access);
  void unmap(const std::byte* data);

  int device_;
  std::atomic<Count> successes_left_ = -1;
  std::timed_mutex link_;
  mutable std::recursive_mutex mutex_;  ///< Guards all below against deferred copies
  Counters counters_;
  std::map<const std::byte*, Block> blocks_;
  alignas(64) std::byte fetched_[128] = {};  ///< As pinned memory is, within reach of both sides
  std::vector<Work> queue_;
  std::vector<Work>* recording_ = nullptr;
};

}  // namespace krylith::testing
