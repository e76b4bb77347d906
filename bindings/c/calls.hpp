// What every function of the C API does at the boundary: it catches exceptions, and checks pointers.
#pragma once

#include <krylith.h>

#include <string>

#include "krylith/utils/fail.hpp"

namespace krylith::c {

struct InvalidHandle : Error {
  using Error::Error;
};
struct NotConverged : Error {
  using Error::Error;
};

/// Keeps the message of the exception that is being handled, and returns its status.
krylith_status report_exception(const char* function) noexcept;

template <class Body>
krylith_status guarded(const Body& body, const char* function = __builtin_FUNCTION()) noexcept {
  try {
    body();
    return KRYLITH_OK;
  } catch (...) {
    return report_exception(function);
  }
}

template <class T>
T* non_null(T* pointer, std::string_view name) {
  if (pointer == nullptr) fail("'{}' is a null pointer", name);
  return pointer;
}

/// The text lasts until this thread hands out another.
void hand_out(std::string text, const char** place);

}  // namespace krylith::c
