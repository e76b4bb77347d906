#include "problems.hpp"

#include <algorithm>

namespace krylith::testing {

// Steele, Lea and Flood's SplitMix64: the standard distributions differ between libraries.
std::uint64_t Random::next() {
  std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

double Random::part() {
  const double centred = static_cast<std::int64_t>(next()) * 0x1p-64;
  return centred + std::copysign(0.5, centred);
}

Number Random::number() { return {part(), complex_ ? part() : 0}; }

Numbers Random::numbers(Count n) {
  Numbers values(n);
  for (Number& value : values) value = number();
  return values;
}

Triplets Random::by_rows(Index rows, Index cols, const std::function<Index(Index)>& length) {
  Triplets a{rows, cols};
  for (Index i = 0; i < rows; ++i) {
    const Count n = std::min(length(i), cols);
    for (Count k = 0; k < n; ++k) {
      const Index first = k * cols / n, end = (k + 1) * cols / n;
      a.entries.push_back({i, first + below(end - first), number()});
    }
  }
  return a;
}

Triplets Random::sparse(Index rows, Index cols, Index longest) {
  return by_rows(rows, cols, [&](Index) { return below(longest + 1); });
}

Triplets Random::stencil(Grid grid, int points, Coefficients coefficients) {
  const Index n = grid.x * grid.y * grid.z;
  const std::uint64_t seed = next();
  const auto value = [&](Count i, Count j) -> Number {
    if (coefficients == Coefficients::general) return number();
    if (coefficients == Coefficients::constant) return Random(complex_, seed + j - i).number();
    const Number shared = Random(complex_, seed + std::min(i, j) * n + std::max(i, j)).number();
    if (coefficients == Coefficients::symmetric || i < j) return shared;
    return i == j ? shared.real() : conj(shared);
  };
  Triplets a{n, n};
  a.entries.reserve(Count{n} * points);
  for (Index i = 0; i < n; ++i) {
    const Index x = i % grid.x, y = i / grid.x % grid.y, z = i / grid.x / grid.y;
    for (Index w = std::max(z - 1, 0); w < std::min(z + 2, grid.z); ++w) {
      for (Index v = std::max(y - 1, 0); v < std::min(y + 2, grid.y); ++v) {
        for (Index u = std::max(x - 1, 0); u < std::min(x + 2, grid.x); ++u) {
          const Index j = (w * grid.y + v) * grid.x + u;
          if (points == 27 || (u != x) + (v != y) + (w != z) <= 1) a.entries.push_back({i, j, value(i, j)});
        }
      }
    }
  }
  return a;
}

Triplets Random::mesh(Index nodes, int unknowns) {
  Triplets a{nodes * unknowns, nodes * unknowns};
  std::vector<Index> neighbours;
  for (Index node = 0; node < nodes; ++node) {
    neighbours.assign(1, node);
    for (int k = 3 + below(18 / unknowns); k > 0; --k) {
      neighbours.push_back(std::clamp(node - 300 + below(601), 0, nodes - 1));
    }
    std::ranges::sort(neighbours);
    neighbours.erase(std::unique(neighbours.begin(), neighbours.end()), neighbours.end());
    for (int r = 0; r < unknowns; ++r) {
      for (const Index other : neighbours) {
        for (int c = 0; c < unknowns; ++c)
          a.entries.push_back({node * unknowns + r, other * unknowns + c, number()});
      }
    }
  }
  return a;
}

Triplets Random::unassembled(Triplets a) {
  for (Count k = std::ssize(a.entries) - 1; k >= 0; --k) {
    if (below(3) == 0) a.entries[k].value /= 2, a.entries.push_back(a.entries[k]);
    if (below(4) == 0) a.entries.push_back({a.entries[k].row, below(a.cols), 0});
  }
  for (Count k = std::ssize(a.entries) - 1; k > 0; --k) std::swap(a.entries[k], a.entries[below(k + 1)]);
  return a;
}

Triplets Random::solvable(Grid grid, Coefficients coefficients) {
  Triplets a = stencil(grid, 5, coefficients);
  for (auto& [i, j, value] : a.entries) {
    if (i == j) value = (complex_ ? 6.0 : 4.25) * (1 << below(5));
  }
  return a;
}

Triplets laplacian(Grid grid, double shift) {
  Triplets a = Random().stencil(grid, 5, Coefficients::general);
  for (auto& [i, j, value] : a.entries) value = i == j ? 4 - shift : -1;
  return a;
}

}  // namespace krylith::testing
