// From the flags and the configuration file to the library's options.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "commands.hpp"
#include "krylith/solvers/automatic/solve.hpp"

namespace krylith::cli {

struct Config {
  SolveOptions options;
  std::optional<Format> format;  ///< Empty leaves the layout to the solver
};

/// Flags override the file, which overrides the defaults.
Config make_config(const SolveArguments& arguments);

/// As the configuration file would give them.
nlohmann::ordered_json to_json(const AmgOptions& amg);

}  // namespace krylith::cli
