// A handle is a number that is never used twice, and not an address. So a stale one is found out, and is
// never followed.
#pragma once

#include <atomic>
#include <memory>

#include "calls.hpp"

namespace krylith::c {

/// What a handle stands for. Each kind has a `static constexpr std::string_view kind`, such as "a matrix".
struct Object {
  virtual ~Object() = default;
  std::atomic<bool> is_in_use = false;
};

void* add_object(std::shared_ptr<Object> object, std::string_view kind);
/// Throws InvalidHandle.
std::shared_ptr<Object> find_object(const void* handle, std::string_view kind);

/// The object outlives the call, even if a callback or another thread destroys its handle.
template <class Kind>
std::shared_ptr<Kind> find(const void* handle) {
  return std::static_pointer_cast<Kind>(find_object(handle, Kind::kind));
}

/// Gives a new object, which `fill` completes, its handle.
template <class Kind, class Handle, class Fill>
void create(Handle* place, const Fill& fill) {
  if (place == nullptr) fail("the place for the handle of {} is a null pointer", Kind::kind);
  auto object = std::make_shared<Kind>();
  fill(*object);
  *place = static_cast<Handle>(add_object(std::move(object), Kind::kind));
}

/// An object that only one call may use at a time.
template <class Kind>
class Exclusive {
 public:
  explicit Exclusive(const void* handle) : object_(find<Kind>(handle)) {
    if (object_->is_in_use.exchange(true))
      fail("{} cannot be used while another call is using it, from a monitor or another thread", Kind::kind);
  }
  Exclusive(const Exclusive&) = delete;
  Exclusive& operator=(const Exclusive&) = delete;
  ~Exclusive() { object_->is_in_use = false; }

  Kind* operator->() const { return object_.get(); }

 private:
  std::shared_ptr<Kind> object_;
};

}  // namespace krylith::c
