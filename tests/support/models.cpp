#include "models.hpp"

#include <numeric>

namespace krylith::testing {
namespace {

Point point_of(Grid grid, Index i) { return {i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y}; }

/// Negative outside the grid.
Index index_of(Grid grid, Point p) {
  const auto [x, y, z] = p;
  const bool inside = x >= 0 && x < grid.x && y >= 0 && y < grid.y && z >= 0 && z < grid.z;
  return inside ? (z * grid.y + y) * grid.x + x : -1;
}

Triplets with_repeats_summed(const Triplets& a) {
  Triplets identity{a.cols, a.cols};
  for (Index j = 0; j < a.cols; ++j) identity.entries.push_back({j, j, 1});
  return product(a, identity);
}

}  // namespace

Triplets diffusion(Grid grid, Boundary boundary, const Conductivity& conductivity) {
  const Index n = grid.x * grid.y * grid.z;
  Triplets a{n, n};
  for (Index i = 0; i < n; ++i) {
    const Point here = point_of(grid, i);
    double diagonal = 0;
    for (int axis = 0; axis < (grid.z > 1 ? 3 : 2); ++axis) {
      for (const int step : {-1, 1}) {
        Point there = here;
        there[axis] += step;
        const Index j = index_of(grid, there);
        const double weight =
            conductivity ? std::min(conductivity(here, axis), conductivity(there, axis)) : 1;
        if (j >= 0) a.entries.push_back({i, j, -weight});
        if (j >= 0 || boundary == Boundary::dirichlet) diagonal += weight;
      }
    }
    a.entries.push_back({i, i, diagonal});
  }
  return a;
}

Triplets convection(Grid grid, double peclet) {
  Triplets a = laplacian(grid);
  for (auto& [i, j, value] : a.entries)
    value += peclet * (j == i ? 1.5 : j == i - 1 ? -1 : j == i - grid.x ? -0.5 : 0);
  return a;
}

Triplets expander(Index nodes, int edges_a_node) {
  Random random;
  Triplets a{nodes, nodes};
  for (Index i = 0; i < nodes; ++i) {
    a.entries.push_back({i, i, 0.01});
    for (int k = 0; k < edges_a_node; ++k) {
      const Index j = random.below(nodes);
      a.entries.insert(a.entries.end(), {{i, i, 1}, {j, j, 1}, {i, j, -1}, {j, i, -1}});
    }
  }
  return with_repeats_summed(a);
}

Triplets coupled(const Triplets& a, int unknowns) {
  Triplets blocks{a.rows * unknowns, a.cols * unknowns};
  for (const auto& [i, j, value] : a.entries) {
    for (int r = 0; r < unknowns; ++r) {
      for (int c = 0; c < unknowns; ++c)
        blocks.entries.push_back(
            {i * unknowns + r, j * unknowns + c, value * (r == c ? 2.0 + r : 1.0 / (r + c))});
    }
  }
  return blocks;
}

Triplets side_by_side(Triplets a, const Triplets& b) {
  for (const auto& [i, j, value] : b.entries) a.entries.push_back({a.rows + i, a.cols + j, value});
  a.rows += b.rows, a.cols += b.cols;
  return a;
}

Triplets scaled(Triplets a, const Numbers& left, const Numbers& right) {
  for (auto& [i, j, value] : a.entries) value *= left.at(i) * right.at(j);
  return a;
}

Triplets chain(Index nodes) {
  return diffusion({nodes, 1}, Boundary::dirichlet, [](Point, int axis) { return axis == 0; });
}

Triplets constrained(const Triplets& a, double shift) {
  const auto place = [](Index i) { return i + i / 2; };
  Triplets whole{place(a.rows), place(a.rows)};
  for (const auto& [i, j, value] : a.entries) whole.entries.push_back({place(i), place(j), value});
  for (Index k = 2; k < whole.rows; k += 3) {
    whole.entries.insert(whole.entries.end(),
                         {{k, k - 2, 1}, {k - 2, k, 1}, {k, k - 1, -0.5}, {k - 1, k, -0.5}});
    if (shift != 0) whole.entries.push_back({k, k, -shift});
  }
  return whole;
}

Triplets with_dirichlet_rows(Triplets a, Index count) {
  std::erase_if(a.entries, [=](const Entry& entry) { return entry.row < count; });
  for (Index i = 0; i < count; ++i) a.entries.push_back({i, i, 1});
  return a;
}

Triplets rotated(Triplets a, Index step) {
  for (Entry& entry : a.entries) entry.row = (entry.row + step) % a.rows;
  return a;
}

Beam::Beam(Grid grid) : dimensions(grid.z > 1 ? 3 : 2) {
  const int d = dimensions;
  const Index nodes = grid.x * grid.y * grid.z, n = nodes * d;
  stiffness = {n, n};
  coordinates.resize(n), rigid_modes.resize(n * d * (d + 1) / 2);
  for (Index node = 0; node < nodes; ++node) {
    const Point p = point_of(grid, node);
    for (int k = 0; k < (d == 3 ? 27 : 9); ++k) {
      const Point bar = {k % 3 - 1, k / 3 % 3 - 1, d == 3 ? k / 9 - 1 : 0};
      const double length = std::inner_product(bar.begin(), bar.end(), bar.begin(), 0.0);
      const Index other = index_of(grid, {p[0] + bar[0], p[1] + bar[1], p[2] + bar[2]});
      if (other == node || (other < 0 && p[0] + bar[0] >= 0)) continue;  // The wall is at x = -1.
      for (int r = 0; r < d; ++r) {
        for (int c = 0; c < d; ++c) {
          const double value = bar[r] * bar[c] / (length * length);
          stiffness.entries.push_back({node * d + r, node * d + c, value});
          if (other >= 0) stiffness.entries.push_back({node * d + r, other * d + c, -value});
        }
      }
    }
    for (int r = 0, rotation = d; r < d; ++r) {
      coordinates[r * nodes + node] = p[r], rigid_modes[r * n + node * d + r] = 1;
      for (int c = 0; c < r; ++c, ++rotation)
        rigid_modes[rotation * n + node * d + r] = p[c], rigid_modes[rotation * n + node * d + c] = -p[r];
    }
  }
  stiffness = with_repeats_summed(stiffness);
}

Triplets bilinear_prolongator(Index coarse) {
  const Index fine = 2 * coarse + 1;
  Triplets p{fine * fine, coarse * coarse};
  for (Index j = 0; j < p.cols; ++j) {
    for (int k = 0; k < 9; ++k) {
      const Index x = 2 * (j % coarse) + k % 3, y = 2 * (j / coarse) + k / 3;
      p.entries.push_back({y * fine + x, j, (k % 3 == 1 ? 1 : 0.5) * (k / 3 == 1 ? 1 : 0.5)});
    }
  }
  return p;
}

}  // namespace krylith::testing
