// The words that move a vector or a matrix between backends.
#pragma once

#include "krylith/base/backends.hpp"

namespace krylith {

/// An object that is already there stays as it is. An asynchronous move returns at once and runs beside
/// other work; the object's next use waits for it, as does wait(). A moved view no longer views anything.
template <class Object>
class Movable {
 public:
  void move_to(const BackendPtr& target) { self().relocate(target, false); }
  void move_to_async(const BackendPtr& target) { self().relocate(target, true); }

  void move_to_host() { move_to(host_backend()); }
  void move_to_accelerator() { move_to(accelerator()); }
  void move_to_host_async() { move_to_async(host_backend()); }
  void move_to_accelerator_async() { move_to_async(accelerator()); }

 private:
  Object& self() { return static_cast<Object&>(*this); }
};

}  // namespace krylith
