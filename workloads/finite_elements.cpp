// Linear elements on the irregular mesh.
#include "workloads/assemble.hpp"
#include "workloads/generators.hpp"
#include "workloads/mesh.hpp"

namespace krylith::workloads {
namespace {

/// material(cell) gives stiffness(p, q, i, j), which couples component i of a hat function with gradient p
/// to component j of one with gradient q. Fixed nodes get identity rows, or keep their couplings and get a
/// penalty that holds them at 1.
template <int Width>
System finite_elements(const Mesh& mesh, Random random, const auto& material, double penalty = 0) {
  System system = assemble(mesh.nodes(), Width, random, [&](Index node, Row* rows) {
    const auto add_block = [&](Index other, const auto& value) {
      for (int i = 0; i < Width; ++i)
        for (int j = 0; j < Width; ++j) rows[i].add(other * Width + j, value(i, j));
    };
    const Index point = mesh.point_of(node);
    if (mesh.is_fixed(point))
      add_block(node, [&](int i, int j) { return (i == j) * std::max(penalty, 1.0); });
    if (mesh.is_fixed(point) && penalty == 0) return;
    mesh.for_tetrahedra_around(point, [&](const Tetrahedron& t, Point cell) {
      const Element element = mesh.element(t);
      const Point& p = element.gradients[std::ranges::find(t, point) - t.begin()];
      const auto stiffness = material(cell);
      for (int b = 0; b < 4; ++b)
        if (!mesh.is_fixed(t[b]) || penalty > 0)
          add_block(mesh.node_of(t[b]),
                    [&](int i, int j) { return element.volume * stiffness(p, element.gradients[b], i, j); });
    });
  });
  for (Index node = 0; node < mesh.nodes(); ++node)
    if (mesh.is_fixed(mesh.point_of(node))) std::fill_n(system.b.data() + node * Width, Width, penalty);
  return system;
}

System conduction(Index m, Random random, double penalty) {
  return finite_elements<1>(
      Mesh({m, m, m}, random), random,
      [&](Point cell) {
        const bool inclusion =
            random.noise({cell[0] / 12, cell[1] / 12, cell[2] / 12}, Stream::inclusions) > 0.3;
        return [=](const Point& p, const Point& q, int, int) { return (inclusion ? 50 : 1) * dot(p, q); };
      },
      penalty);
}

}  // namespace

System heat(Index m, Random random) { return conduction(m, random, 0); }

System heat_penalty(Index m, Random random) { return conduction(m, random, 1e30); }

System heat_shuffled(Index m, Random random) {
  const System ordered = heat(m, random);
  const Csr<double> a = ordered.a.to_csr();
  std::vector<Index> old_of(a.rows), new_of(a.rows);
  std::iota(old_of.begin(), old_of.end(), 0);
  // Not std::shuffle, whose result differs between standard libraries.
  for (Index i = 1; i < a.rows; ++i)
    std::swap(old_of[i], old_of[static_cast<Index>((i + 1) * random(i, Stream::shuffle))]);
  for (Index i = 0; i < a.rows; ++i) new_of[old_of[i]] = i;

  const std::vector<Count> offsets = a.row_offsets.to_vector();
  System system = assemble(a.rows, 1, random, [&](Index i, Row* row) {
    for (Count k = offsets[old_of[i]]; k < offsets[old_of[i] + 1]; ++k)
      row->add(new_of[a.columns.data()[k]], a.values.data()[k]);
  });
  for (Index i = 0; i < a.rows; ++i) system.b.data()[i] = ordered.b.data()[old_of[i]];
  return system;
}

System elasticity(Index m, Random random) {
  const Mesh mesh({2 * m, m, m}, random);
  System system = finite_elements<3>(mesh, random, [](Point) {
    return [](const Point& p, const Point& q, int i, int j) {
      constexpr double lambda = 0.3 / (1.3 * 0.4), mu = 1 / 2.6;  // E = 1, Poisson's ratio 0.3
      return lambda * (p[i] * q[j]) + mu * (p[j] * q[i]) + (i == j) * mu * dot(p, q);
    };
  });
  std::vector<double> coordinates;
  for (int a = 0; a < 3; ++a)
    for (Index node = 0; node < mesh.nodes(); ++node)
      coordinates.push_back(mesh.position(mesh.point_of(node))[a]);
  system.coordinates = LocalVector<double>(std::move(coordinates), 3);
  return system;
}

LocalMatrix<double> elasticity_mass(Index m, Random random) {
  const Mesh mesh({2 * m, m, m}, random);
  const auto fill = [&](Index node, Row* rows) {
    const auto add = [&](Index other, double value) {
      for (int i = 0; i < 3; ++i) rows[i].add(3 * other + i, value);
    };
    const Index point = mesh.point_of(node);
    if (mesh.is_fixed(point)) return add(node, 1);
    mesh.for_tetrahedra_around(point, [&](const Tetrahedron& t, Point) {
      const double volume = mesh.element(t).volume;
      for (const Index other : t)
        if (!mesh.is_fixed(other)) add(mesh.node_of(other), volume / (other == point ? 10 : 20));
    });
  };
  return assemble(mesh.nodes(), 3, random, fill).a;
}

}  // namespace krylith::workloads
