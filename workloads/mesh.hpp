// A jittered box whose cells split into six tetrahedra around random corners, so that node valence varies.
#pragma once

#include <functional>
#include <vector>

#include "krylith/utils/types.hpp"
#include "workloads/random.hpp"

namespace krylith::workloads {

using Tetrahedron = std::array<Index, 4>;

struct Element {
  double volume;
  std::array<Point, 4> gradients;  ///< Of the four hat functions
};

/// Points count along the grid. Nodes are the same points brick by brick, in random order inside a brick.
class Mesh {
 public:
  Mesh(std::array<Index, 3> size, Random random);

  [[nodiscard]] Index nodes() const { return size_[0] * size_[1] * size_[2]; }
  [[nodiscard]] Index point_of(Index node) const { return point_of_[node]; }
  [[nodiscard]] Index node_of(Index point) const { return node_of_[point]; }
  [[nodiscard]] const Point& position(Index point) const { return position_[point]; }
  [[nodiscard]] bool is_fixed(Index point) const { return point % size_[0] == 0; }
  [[nodiscard]] Element element(const Tetrahedron& t) const;

  /// Gets a tetrahedron and the lowest corner of its cell.
  using Visit = std::function<void(const Tetrahedron&, Point)>;
  void for_tetrahedra_around(Index point, const Visit& visit) const;

 private:
  [[nodiscard]] std::array<Index, 3> locate(Index point) const;
  [[nodiscard]] std::array<Tetrahedron, 6> split_cell(Index x, Index y, Index z) const;

  std::array<Index, 3> size_;
  Random random_;
  std::vector<Index> point_of_, node_of_;
  std::vector<Point> position_;
};

inline double dot(const Point& p, const Point& q) { return 0.0 + p[0] * q[0] + p[1] * q[1] + p[2] * q[2]; }

}  // namespace krylith::workloads
