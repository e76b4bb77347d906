// A place where data lives and kernels run. Implement this class to add one: see docs/architecture.md.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <typeinfo>

#include "krylith/utils/types.hpp"

namespace krylith {

namespace kernels {
struct Offsets;
}
struct DenseCall;

struct BackendInfo {
  std::string name;
  std::string description;  ///< The processor, for people
  int device = 0;
  int processors = 1;  ///< Threads on the host, multiprocessors on a GPU
  Count memory_bytes = 0;
};

enum class Transfer { from_host, to_host, within };

/// Queues the recorded work a number of times.
using Replay = std::function<void(int times)>;

/// Work takes effect in the order of the calls, but may still be running when a call returns.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual BackendInfo info() const = 0;
  /// Whether ordinary code can read the memory, and work is finished when its call returns.
  [[nodiscard]] virtual bool is_host() const { return false; }

  /// Aligned to 64 bytes. Throws OutOfMemory.
  virtual void* allocate(std::size_t bytes) = 0;
  /// Queued work may still use the block.
  virtual void release(void* block, std::size_t bytes) noexcept = 0;

  /// Has finished with any host memory when it returns.
  virtual void copy(void* to, const void* from, std::size_t bytes, Transfer transfer) = 0;
  /// Returns a job that makes the copy on another thread, after the work queued so far and beside later work.
  virtual std::function<void()> deferred_copy(void* to, const void* from, std::size_t bytes,
                                              Transfer transfer) {
    copy(to, from, bytes, transfer);
    return [] {};
  }
  virtual void synchronize() = 0;
  /// Fetches the sum, of up to 128 bytes, that the launch in produce(place) writes once to `place`.
  /// Solvers call it all the time, so it must not allocate.
  virtual void fetch(void* to, std::size_t bytes, const std::function<void(void* place)>& produce) = 0;

  /// Runs one of the kernels of kernels/groups.hpp over n indices.
  virtual void launch(const std::type_info& type, const void* kernel, Count n) = 0;
  template <class Kernel>
  void run(Count n, const Kernel& kernel) {
    launch(typeid(Kernel), &kernel, n);
  }

  /// offsets[i] = counts[0] + ... + counts[i - 1], for i from 0 to n.
  virtual void scan(const Index* counts, Count n, const kernels::Offsets& offsets) = 0;
  /// Sorts the keys between each pair of offsets, in place. No two are equal.
  virtual void sort_segments(std::uint64_t* keys, Count key_count, const kernels::Offsets& offsets,
                             Count segments) = 0;
  /// Runs one of the BLAS and LAPACK routines of base/dense_call.hpp.
  virtual void run_dense(const DenseCall& call) = 0;

  /// Records the launches that `body` makes, without running them. When replayed, each does nothing if the
  /// int at `gate`, in backend memory, is not zero. A backend that gains nothing by it returns null.
  virtual Replay record(const std::function<void()>& /*body*/, const void* /*gate*/) { return nullptr; }
};

using BackendPtr = std::shared_ptr<Backend>;

}  // namespace krylith
