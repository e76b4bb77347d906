// What --json prints.
#pragma once

#include <nlohmann/json.hpp>

#include "krylith/base/analysis.hpp"
#include "krylith/solvers/configuration/configuration.hpp"

namespace krylith::cli {

using Json = nlohmann::ordered_json;

/// Numbers that are not finite become null, and bytes that are not UTF-8, as in a file name, become U+FFFD.
void print_json(const Json& object);

Json as_json(const Analysis& analysis);
Json as_json(const SolveOptions& options, Keys keys = Keys::changed);

/// Such as "cg + amg", or "auto".
std::string method_of(const SolveOptions& options);
/// The rest of what differs from the base, as --set would take it.
std::string settings_of(const SolveOptions& options, const SolveOptions& base = {});

}  // namespace krylith::cli
