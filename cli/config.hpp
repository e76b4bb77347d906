// From the flags and the configuration file to the library's options.
#pragma once

#include "commands.hpp"
#include "krylith/solvers/automatic/solve.hpp"

namespace krylith::cli {

struct Config {
  SolveOptions options;
  std::optional<Format> format;  ///< Empty leaves the layout to the solver
};

/// Flags override --set, which overrides the file, which overrides the defaults.
Config make_config(const SystemArguments& arguments);

}  // namespace krylith::cli
