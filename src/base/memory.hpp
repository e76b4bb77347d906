// An untyped block of memory that remembers its backend.
#pragma once

#include "krylith/base/backends.hpp"

namespace krylith {

/// Whether one kernel can take operands from both.
inline bool same_place(const Backend& a, const Backend& b) {
  return &a == &b || (a.is_host() && b.is_host());
}

/// Copies between any two backends.
void copy_bytes(void* to, Backend& target, const void* from, Backend& source, std::size_t bytes);

class Memory {
 public:
  /// Allocates room for `count` items.
  Memory(Count count, std::size_t item_bytes, BackendPtr backend);
  /// Wraps a caller's memory. Without a `release`, it is only borrowed.
  Memory(void* data, Count count, std::function<void()> release, BackendPtr backend);
  Memory(const Memory&) = delete;
  Memory& operator=(const Memory&) = delete;
  ~Memory();

  /// Starts to fill this block from another, which is kept alive until that is done.
  void start_copy(std::shared_ptr<const Memory> source, std::size_t first_byte, std::size_t bytes);

  /// Waits for a copy in flight.
  [[nodiscard]] void* data() const {
    if (arrival_) wait();
    return data_;
  }
  [[nodiscard]] const BackendPtr& backend() const { return backend_; }
  [[nodiscard]] bool is_borrowed() const { return borrowed_; }

 private:
  struct Arrival;
  void wait() const;

  BackendPtr backend_;
  void* data_ = nullptr;
  std::size_t allocated_bytes_ = 0;
  bool borrowed_ = false;
  std::function<void()> release_;
  std::unique_ptr<Arrival> arrival_;
};

}  // namespace krylith
