// Arrays that cost no physical memory until they are written.
#pragma once

#include <memory>
#include <new>
#include <string_view>

#include "krylith/utils/fail.hpp"
#include "krylith/utils/types.hpp"

namespace krylith::files {

/// Beyond any memory, and low enough that sizes in bytes cannot overflow.
inline constexpr Count max_entries = Count{1} << 56;

template <class T>
std::unique_ptr<T[]> allocate(Count size, std::string_view file_name) {
  try {
    return std::unique_ptr<T[]>(new T[size]);
  } catch (const std::bad_alloc&) {
    fail<OutOfMemory>("{}: cannot allocate {} bytes of host memory", file_name, size * sizeof(T));
  }
}

}  // namespace krylith::files
