// The part of the list of options that belongs to the iteration. Private.
#pragma once

#include "krylith/solvers/configuration/option.hpp"
#include "krylith/solvers/options.hpp"

namespace krylith {

constexpr auto describe(const IterationOptions& /*kind*/) {
  using O = IterationOptions;
  return std::tuple(
      Option("relative_tolerance", &O::relative_tolerance),
      Option("absolute_tolerance", &O::absolute_tolerance),
      Option("max_iterations", &O::max_iterations, {0, max_index}), Option("restart", &O::restart, {1, 4096}),
      Option("weighted_test", &O::weighted_test), Option("scale_rows", &O::scale_rows),
      Option("monitor_interval", &O::monitor_interval, {.least = 1, .most = max_index, .in_files = false}));
}

}  // namespace krylith
