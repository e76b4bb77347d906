// Stencils on a cube or a square.
#include <numeric>
#include <span>

#include "workloads/assemble.hpp"
#include "workloads/generators.hpp"

namespace krylith::workloads {
namespace {

/// face(cell, neighbour or -1, axis, direction) is the cell's coupling through one face.
System star_stencil(Index m, Random random, const auto& face, int dimensions = 3) {
  const std::array<Index, 3> stride = {1, m, m * m};
  return assemble(m * stride[dimensions - 1], 1, random, [&](Index i, Row* row) {
    for (int axis = 0; axis < dimensions; ++axis)
      for (const int direction : {-1, 1}) {
        const Index next = i / stride[axis] % m + direction;
        const Index j = next >= 0 && next < m ? i + direction * stride[axis] : -1;
        const double coupling = face(i, j, axis, direction);
        row->add(i, coupling);
        if (j >= 0) row->add(j, -coupling);
      }
  });
}

System porous_flow(Index m, Random random, bool sealed, int drift_steps) {
  std::vector<double> permeability(m * m * m);
#pragma omp parallel for
  for (Index i = 0; i < m * m * m; ++i) {
    const Index line = i / m, layer = line / m;
    const double x = i % m, y = line % m, z = layer;
    const double decades = 3 * random.noise({x / 16, y / 16, z / 3}, Stream::coarse_permeability) +
                           1.5 * random.noise({x / 3, y / 3, z}, Stream::fine_permeability);
    permeability[i] = std::pow(10.0, std::clamp(decades, -3.0, 3.0));
    for (int step = 1; step <= drift_steps; ++step)
      permeability[i] *= Random{random.seed + step}(i, Stream::drift) < 0.5 ? 0.99 : 1.01;
  }
  return star_stencil(m, random, [&](Index i, Index j, int axis, int) {
    const double k = permeability[i];
    if (j < 0) return axis == 0 && !sealed ? 2 * k : 0.0;  // Fixed pressure on two sides, no flow elsewhere
    return (axis == 2 ? 10 : 1) * (2 * (k * permeability[j]) / (k + permeability[j]));
  });
}

}  // namespace

System poisson(Index m, Random random) {
  return star_stencil(m, random, [](Index, Index, int, int) { return 1.0; });
}

System poisson2d(Index m, Random random) {
  const auto face = [](Index, Index, int, int) { return 1.0; };
  return star_stencil(m, random, face, 2);
}

System poisson27(Index m, Random random) {
  return assemble(m * m * m, 1, random, [&](Index i, Row* row) {
    for (int k = 0; k < 27; ++k) {
      const Index x = i % m + k % 3 - 1, y = i / m % m + k / 3 % 3 - 1, z = i / m / m + k / 9 - 1;
      if (std::min({x, y, z}) >= 0 && std::max({x, y, z}) < m)
        row->add((z * m + y) * m + x, k == 13 ? 26 : -1);
    }
  });
}

System anisotropic(Index m, Random random) {
  return star_stencil(m, random, [](Index, Index, int axis, int) {
    return std::array{1.0, 1e-3, 1e-6}[axis];
  });
}

System reservoir(Index m, Random random) { return porous_flow(m, random, false, 0); }

System drifted_reservoir(Index m, Random random, int steps) { return porous_flow(m, random, false, steps); }

System reservoir_sealed(Index m, Random random) {
  System system = porous_flow(m, random, true, 0);
  const std::span sources(system.b.data(), system.b.size());
  const double mean = std::reduce(sources.begin(), sources.end()) / sources.size();
  for (double& source : sources) source -= mean;
  return system;
}

System convection(Index m, Random random) {
  constexpr double diffusion = 1e-3;
  const double h = 1.0 / (m + 1);
  return star_stencil(m, random, [&](Index i, Index, int axis, int direction) {
    const double x = (i % m + 1) * h * 2 - 1, y = (i / m % m + 1) * h * 2 - 1;
    const Point wind = {2 * y * (1 - x * x), -2 * x * (1 - y * y), 0.2};
    return 1 + std::max(0.0, -direction * wind[axis]) * h / diffusion;
  });
}

}  // namespace krylith::workloads
