// One function for each system of the catalogue, with m points along an edge.
#pragma once

#include "workloads/random.hpp"
#include "workloads/workloads.hpp"

namespace krylith::workloads {

System poisson(Index m, Random random);
System reservoir(Index m, Random random);
System convection(Index m, Random random);
System heat(Index m, Random random);
System elasticity(Index m, Random random);
System graph(Index m, Random random);
System poisson2d(Index m, Random random);
System poisson27(Index m, Random random);
System quadratic(Index m, Random random);
System heat_shuffled(Index m, Random random);
System stokes(Index m, Random random);
System anisotropic(Index m, Random random);
System heat_penalty(Index m, Random random);
System reservoir_sealed(Index m, Random random);

LocalMatrix<double> elasticity_mass(Index m, Random random);
System drifted_reservoir(Index m, Random random, int steps);

}  // namespace krylith::workloads
