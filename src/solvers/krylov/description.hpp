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
      Option("compressed_basis", &O::compressed_basis), Option("degree", &O::degree, {1, 8}),
      Option("shadow_vectors", &O::shadow_vectors, {1, 16}), Option("subdomains", &O::subdomains, {0, 4096}),
      Option("damping", &O::damping), Option("smallest_eigenvalue", &O::smallest_eigenvalue),
      Option("largest_eigenvalue", &O::largest_eigenvalue),
      Option("monitor_interval", &O::monitor_interval, {.least = 1, .most = max_index, .in_files = false}));
}

}  // namespace krylith
