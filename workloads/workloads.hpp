// The model problems that every speed figure is measured on.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "krylith/base/local_matrix.hpp"

namespace krylith::workloads {

/// On the host, as CSR.
struct System {
  LocalMatrix<double> a;
  LocalVector<double> b;
  LocalVector<double> coordinates;  ///< A block of nodes x 3, or empty
};

struct Description {
  std::string_view name, summary;
  bool is_extra = false;  ///< Checks that the tuning holds beyond the standard systems
};

std::span<const Description> catalogue();

/// `size` is small, medium, large, or the number of points along an edge. The result does not depend on the
/// thread count. Throws InvalidArgument for an unknown name or size, or one that could reach 2^31 entries.
System make(std::string_view name, std::string_view size, std::uint64_t seed = 1);

/// The consistent mass matrix of the elasticity beam, for a density of 1. Clamped nodes have identity rows.
LocalMatrix<double> elasticity_mass(std::string_view size, std::uint64_t seed = 1);

/// The reservoir after this many steps, in each of which every permeability changes at random by 1%.
System drifted_reservoir(std::string_view size, std::uint64_t seed, int steps);

}  // namespace krylith::workloads
