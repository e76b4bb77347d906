// Formatted errors. Private: it keeps fmt out of the public headers.
#pragma once

#include <fmt/core.h>

#include <utility>

#include "krylith/utils/error.hpp"

namespace krylith {

/// Kept out of line, so that the checks that call it are small enough to inline.
template <class Exception = InvalidArgument, class... Args>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<Args...> message, Args&&... args) {
  throw Exception(fmt::format(message, std::forward<Args>(args)...));
}

}  // namespace krylith
