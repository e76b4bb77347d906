// Formatted errors. Private: it keeps fmt out of the public headers.
#pragma once

#include <fmt/core.h>

#include <utility>

#include "krylith/utils/error.hpp"

namespace krylith {

template <class Exception = InvalidArgument, class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Exception(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace krylith
