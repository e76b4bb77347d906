// A handle to an array on a backend. Copies of the handle share the array, as shared pointers do.
#pragma once

#include <vector>

#include "krylith/base/memory.hpp"

namespace krylith {

template <class T>
class Array {
 public:
  Array() = default;
  /// Not initialised.
  Array(Count size, BackendPtr backend)
      : Array(std::make_shared<Memory>(size, sizeof(T), std::move(backend)), size) {}
  /// Takes a vector over, on the host.
  Array(std::vector<T> values) {
    auto owner = std::make_shared<std::vector<T>>(std::move(values));
    *this = adopt(owner->data(), owner->size(), [owner](T*) {});
  }

  /// Uses the caller's memory in place. It must outlive every object that is built on it.
  static Array view(T* data, Count size, BackendPtr where = host_backend()) {
    return {std::make_shared<Memory>(data, size, nullptr, std::move(where)), size};
  }
  /// Uses the caller's memory in place, and calls release(data) when the last handle goes.
  static Array adopt(T* data, Count size, std::function<void(T*)> release,
                     BackendPtr where = host_backend()) {
    return {std::make_shared<Memory>(
                data, size, [=] { release(data); }, std::move(where)),
            size};
  }
  /// Copies the caller's memory, and stays on the backend where that is.
  static Array copy_of(const T* data, Count size, const BackendPtr& where = host_backend()) {
    return view(const_cast<T*>(data), size, where).clone(where);
  }

  [[nodiscard]] Count size() const { return size_; }
  [[nodiscard]] Count bytes() const { return size_ * Count{sizeof(T)}; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] const BackendPtr& backend() const { return memory_ ? memory_->backend() : host_backend(); }
  [[nodiscard]] bool is_view() const { return memory_ && memory_->is_borrowed(); }
  /// An address on the backend. Waits for an asynchronous move.
  [[nodiscard]] T* data() const { return memory_ ? static_cast<T*>(memory_->data()) + first_ : nullptr; }

  /// A part that shares this array's memory. The range is not checked.
  [[nodiscard]] Array slice(Count first, Count size) const {
    Array part = *this;
    part.first_ += first, part.size_ = size;
    return part;
  }

  [[nodiscard]] Array clone(const BackendPtr& target) const {
    Array copy(size_, target);
    copy_to(copy.data(), *target);
    return copy;
  }
  /// This array if it is there already, else a copy.
  [[nodiscard]] Array on(const BackendPtr& target) const {
    return same_place(*backend(), *target) ? *this : clone(target);
  }
  /// The same, but returns while the copy is in flight.
  [[nodiscard]] Array on_async(const BackendPtr& target) const {
    if (same_place(*backend(), *target) || empty()) return on(target);
    Array copy(size_, target);
    copy.memory_->start_copy(memory_, first_ * sizeof(T), bytes());
    return copy;
  }

  void copy_to(T* to, Backend& target) const { copy_bytes(to, target, data(), *backend(), bytes()); }
  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> values(size_);
    copy_to(values.data(), *host_backend());
    return values;
  }
  /// Fetches one element, which on a GPU waits for all queued work. The index is not checked.
  [[nodiscard]] T get(Count i) const {
    T value;
    copy_bytes(&value, *host_backend(), data() + i, *backend(), sizeof(T));
    return value;
  }
  /// The index is not checked.
  void set(Count i, const T& value) const {
    copy_bytes(data() + i, *backend(), &value, *host_backend(), sizeof(T));
  }

 private:
  Array(std::shared_ptr<Memory> memory, Count size) : memory_(std::move(memory)), size_(size) {}

  std::shared_ptr<Memory> memory_;
  Count first_ = 0, size_ = 0;
};

/// Raw bytes on a backend, aligned to 64.
using Workspace = Array<std::byte>;

}  // namespace krylith
