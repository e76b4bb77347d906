// Quadratic triangles on a jittered square. Nodes lie on a grid twice as fine as that of the corners.
#include "workloads/assemble.hpp"
#include "workloads/generators.hpp"
#include "workloads/mesh.hpp"

namespace krylith::workloads {
namespace {

/// Three corners, then the midpoints of the edges opposite them.
using Triangle = std::array<Index, 6>;

Triangle triangle(Index p, Index q, Index r) { return {p, q, r, (q + r) / 2, (r + p) / 2, (p + q) / 2}; }

/// Row `own` of the element's stiffness matrix, by the rule of the edges' midpoints, which is exact here.
std::array<double, 6> stiffness(const std::array<Point, 3>& corner, int own) {
  std::array<Point, 3> normal;  // Each hat function's gradient, times twice the area
  for (int i = 0; i < 3; ++i) {
    const Point &p = corner[(i + 1) % 3], &q = corner[(i + 2) % 3];
    normal[i] = {p[1] - q[1], q[0] - p[0], 0};
  }
  const double weight = 1 / (6 * std::abs(normal[0][0] * normal[1][1] - normal[0][1] * normal[1][0]));
  std::array<double, 6> row{};
  for (int edge = 0; edge < 3; ++edge) {
    const auto hat = [&](int i) { return i == edge ? 0 : 0.5; };
    std::array<Point, 6> gradient{};
    for (int i = 0; i < 3; ++i)
      for (int a = 0, j = (i + 1) % 3, k = (i + 2) % 3; a < 2; ++a) {
        gradient[i][a] = (4 * hat(i) - 1) * normal[i][a];
        gradient[3 + i][a] = 4 * (hat(j) * normal[k][a] + hat(k) * normal[j][a]);
      }
    for (int i = 0; i < 6; ++i) row[i] += weight * dot(gradient[own], gradient[i]);
  }
  return row;
}

}  // namespace

System quadratic(Index m, Random random) {
  const Index side = 2 * m - 1;
  const auto is_fixed = [&](Index node) { return node % side == 0; };
  const auto position = [&](Index node) {
    const auto jittered = [&](Index at, Stream stream) {
      return at + (at > 0 && at < side - 1 ? 0.5 * (random(node, stream) - 0.5) : 0);
    };
    return Point{jittered(node % side, Stream::jitter_x), jittered(node / side, Stream::jitter_y), 0};
  };
  return assemble(side * side, 1, random, [&](Index node, Row* row) {
    if (is_fixed(node)) return row->add(node, 1);
    const Index x = node % side, y = node / side;
    for (Index j = std::max(y - 1, 0) / 2; j <= std::min(y / 2, m - 2); ++j)
      for (Index i = (x - 1) / 2; i <= std::min(x / 2, m - 2); ++i) {
        const Index low = 2 * (j * side + i), high = low + 2 * side + 2;
        for (const Triangle& t : {triangle(low, low + 2, high), triangle(low, high, high - 2)}) {
          const int own = std::ranges::find(t, node) - t.begin();
          if (own == 6) continue;
          const auto values = stiffness({position(t[0]), position(t[1]), position(t[2])}, own);
          for (int k = 0; k < 6; ++k)
            if (!is_fixed(t[k])) row->add(t[k], values[k]);
        }
      }
  });
}

}  // namespace krylith::workloads
