#include "workloads/mesh.hpp"

#include <algorithm>

namespace krylith::workloads {

Mesh::Mesh(std::array<Index, 3> size, Random random)
    : size_(size), random_(random), point_of_(nodes()), node_of_(nodes()), position_(nodes()) {
  constexpr Index brick = 4;
  constexpr std::array jitter = {Stream::jitter_x, Stream::jitter_y, Stream::jitter_z};
  // A layer of bricks is one range both of points and of nodes, so the layers are numbered apart.
  const Index layer_points = brick * size[0] * size[1];
  std::vector<std::pair<double, Index>> order(nodes());
#pragma omp parallel for schedule(dynamic)
  for (Index first = 0; first < nodes(); first += layer_points) {
    const Index end = std::min(nodes(), first + layer_points);
    for (Index point = first; point < end; ++point) {
      const auto at = locate(point);
      const Index brick_number = (at[2] / brick * 1024 + at[1] / brick) * 1024 + at[0] / brick;
      order[point] = {brick_number + random(point, Stream::numbering), point};
      for (int a = 0; a < 3; ++a) {
        const bool inside = at[a] > 0 && at[a] < size[a] - 1;
        position_[point][a] = at[a] + (inside ? 0.25 * (random(point, jitter[a]) - 0.5) : 0);
      }
    }
    std::sort(order.begin() + first, order.begin() + end);
    for (Index node = first; node < end; ++node) {
      point_of_[node] = order[node].second;
      node_of_[point_of_[node]] = node;
    }
  }
}

std::array<Index, 3> Mesh::locate(Index point) const {
  return {point % size_[0], point / size_[0] % size_[1], point / (size_[0] * size_[1])};
}

// Every face is cut through its corner of lowest rank, so that neighbouring cells agree.
std::array<Tetrahedron, 6> Mesh::split_cell(Index x, Index y, Index z) const {
  std::array<Index, 8> corner;
  std::array<double, 8> rank;
  for (int c = 0; c < 8; ++c) {
    corner[c] = ((z + (c >> 2)) * size_[1] + y + (c >> 1 & 1)) * size_[0] + x + (c & 1);
    rank[c] = random_(corner[c], Stream::cell_split);
  }
  const int apex = std::ranges::min_element(rank) - rank.begin();
  std::array<Tetrahedron, 6> tetrahedra;
  for (int axis = 0, count = 0; axis < 3; ++axis) {
    const int base = apex ^ 1 << axis, u = 1 << (axis + 1) % 3, v = 1 << (axis + 2) % 3;
    int low = base;
    for (const int c : {base ^ u, base ^ v, base ^ u ^ v})
      if (rank[c] < rank[low]) low = c;
    for (const int side : {u, v})
      tetrahedra[count++] = {corner[apex], corner[low], corner[low ^ side], corner[low ^ u ^ v]};
  }
  return tetrahedra;
}

void Mesh::for_tetrahedra_around(Index point, const Visit& visit) const {
  const auto at = locate(point);
  for (Index z = std::max(at[2] - 1, 0); z <= std::min(at[2], size_[2] - 2); ++z)
    for (Index y = std::max(at[1] - 1, 0); y <= std::min(at[1], size_[1] - 2); ++y)
      for (Index x = std::max(at[0] - 1, 0); x <= std::min(at[0], size_[0] - 2); ++x)
        for (const Tetrahedron& t : split_cell(x, y, z))
          if (std::ranges::find(t, point) != t.end()) visit(t, {1.0 * x, 1.0 * y, 1.0 * z});
}

Element Mesh::element(const Tetrahedron& t) const {
  std::array<Point, 3> edge;
  for (int e = 0; e < 3; ++e)
    for (int a = 0; a < 3; ++a) edge[e][a] = position_[t[e + 1]][a] - position_[t[0]][a];
  std::array<Point, 4> gradients{};
  for (int e = 0; e < 3; ++e) {
    const Point &p = edge[(e + 1) % 3], &q = edge[(e + 2) % 3];
    gradients[e + 1] = {p[1] * q[2] - p[2] * q[1], p[2] * q[0] - p[0] * q[2], p[0] * q[1] - p[1] * q[0]};
  }
  const double determinant = dot(edge[0], gradients[1]);
  for (int e = 1; e < 4; ++e)
    for (int a = 0; a < 3; ++a) {
      gradients[e][a] /= determinant;
      gradients[0][a] -= gradients[e][a];
    }
  return {std::abs(determinant) / 6, gradients};
}

}  // namespace krylith::workloads
