// Pieces of the reports for people.
#pragma once

#include <fmt/core.h>

#include <sstream>

#include "krylith/utils/types.hpp"

namespace krylith::cli {

inline std::string counted(Count count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

inline std::string duration(double seconds) {
  return seconds < 1 ? fmt::format("{:.2f} ms", 1000 * seconds) : fmt::format("{:.2f} s", seconds);
}

/// What operator<< writes.
template <class Object>
std::string streamed(const Object& object) {
  std::ostringstream out;
  out << object;
  return out.str();
}

}  // namespace krylith::cli
