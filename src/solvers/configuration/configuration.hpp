// SolveOptions as JSON and as text. See docs/configuration.md.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "krylith/solvers/automatic/options.hpp"

namespace krylith {

/// The most objects that may lie one inside another in a configuration.
inline constexpr int max_configuration_depth = 16;

/// Throws InvalidArgument, naming the key or the line at fault.
SolveOptions parse_options(std::string_view json);
/// "-" is standard input. Throws FileError.
SolveOptions read_options(const std::filesystem::path& path);

/// Sets one option, as in set_option(options, "amg.smoother.sweeps", "3"). An error leaves the options as
/// they were, and blames a bad value on `label`, such as a flag, if there is one.
void set_option(SolveOptions& options, std::string_view name, std::string_view value,
                std::string_view label = {});

enum class Keys {
  changed,  ///< The solver, the preconditioner, and what differs from the defaults
  all,
};

/// What parse_options() reads back. It leaves out the monitor and `save_failures`.
std::string to_json(const SolveOptions& options, Keys keys = Keys::changed);

}  // namespace krylith
