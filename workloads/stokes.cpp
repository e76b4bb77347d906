// Stokes flow in a cube whose lid moves, by finite differences on a staggered grid.
#include "workloads/assemble.hpp"
#include "workloads/generators.hpp"

namespace krylith::workloads {

// The unknowns come layer by layer: the velocities on the inner faces, and the pressures of the cells, which
// are known only up to a constant.
System stokes(Index m, Random random) {
  using Cell = std::array<Index, 3>;
  constexpr int pressure = 3;
  // Where each field starts in a layer. The vertical velocity is last, since the top layer has none.
  const std::array<Index, 4> starts = {0, (m - 1) * m, (3 * m - 2) * m, 2 * (m - 1) * m};
  const Index layer = (4 * m - 2) * m;
  const double h = 1.0 / m;
  const auto extent = [&](int field, int axis) { return axis == field ? m - 1 : m; };
  // A velocity belongs to the cell before its face. Outside the grid, there is no unknown.
  const auto number = [&](int field, Cell cell, int axis, int step) {
    cell[axis] += step;
    if (cell[axis] < 0 || cell[axis] >= extent(field, axis)) return -1;
    return cell[2] * layer + starts[field] + cell[1] * extent(field, 0) + cell[0];
  };

  std::vector<double> b(m * layer - m * m);
  System system = assemble(static_cast<Index>(b.size()), 1, random, [&](Index i, Row* row) {
    int field = 0;
    for (const int next : {1, pressure, 2}) field = i % layer >= starts[next] ? next : field;
    const Index place = i % layer - starts[field];
    const Cell cell = {place % extent(field, 0), place / extent(field, 0), i / layer};
    for (int axis = 0; axis < 3; ++axis) {
      for (const int step : {-1, 1}) {
        if (field == pressure) {
          if (const Index j = number(axis, cell, axis, (step - 1) / 2); j >= 0) row->add(j, -step / h);
          continue;
        }
        const Index j = number(field, cell, axis, step);
        const double coupling = (j < 0 && axis != field ? 2 : 1) / (h * h);  // A wall is half a cell away.
        row->add(i, coupling);
        if (j >= 0) row->add(j, -coupling);
        if (j < 0 && field == 0 && axis == 2 && step > 0) b[i] = coupling;
        if (axis == field) row->add(number(pressure, cell, axis, (step + 1) / 2), step / h);
      }
    }
  });
  system.b = LocalVector<double>(std::move(b));
  return system;
}

}  // namespace krylith::workloads
