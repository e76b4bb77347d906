// What --json prints.
#pragma once

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace krylith::cli {

using Json = nlohmann::ordered_json;

/// Numbers that are not finite become null, and bytes that are not UTF-8, as in a file name, become U+FFFD.
inline void print_json(const Json& object) {
  fmt::print("{}\n", object.dump(2, ' ', false, Json::error_handler_t::replace));
}

}  // namespace krylith::cli
