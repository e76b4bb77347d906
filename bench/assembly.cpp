// Assembly on a cube of tetrahedra with about as many unknowns as the problem: one a node for heat, and three
// for elasticity. Each step stands beside the time that its least traffic would take at copy bandwidth.
#include <algorithm>
#include <array>
#include <cmath>

#include "bench/run.hpp"
#include "bench/suites.hpp"
#include "krylith/base/assembly/assembler.hpp"
#include "krylith/base/assembly/dirichlet.hpp"

namespace krylith::bench {
namespace {

/// Six tetrahedra a cell. Every other cell is mirrored, so that nodes lie in from 8 to 48 of them.
std::vector<Index> tetrahedra(Index side, Index unknowns_a_node) {
  std::vector<Index> indices;
  const std::array<Index, 3> strides = {1, side, side * side};
  for (Index cell = 0; cell < side * side * side; ++cell) {
    const std::array<Index, 3> at = {cell % side, cell / side % side, cell / side / side};
    if (std::ranges::max(at) == side - 1) continue;
    std::array axes = {0, 1, 2};
    do {
      Index node = cell;
      for (const int axis : axes) node += at[axis] % 2 * strides[axis];
      for (int corner = 0; corner < 4; ++corner) {
        for (Index u = 0; u < unknowns_a_node; ++u) indices.push_back(node * unknowns_a_node + u);
        if (corner < 3) node += (at[axes[corner]] % 2 ? -1 : 1) * strides[axes[corner]];
      }
    } while (std::next_permutation(axes.begin(), axes.end()));
  }
  return indices;
}

void assembly_suite(const Run& run) {
  const auto time = [&](const std::string& name, Count bytes, const Work& work) {
    run.add("assembly", [&] {
      Row row = run.bench.compare(repeated(work, run.bench.wait()), bytes);
      row.method = name;
      return row;
    });
  };
  const BackendPtr backend = run.problem.a.backend();
  const Index a_node = run.problem.name == "elasticity" ? 3 : 1, size = 4 * a_node;
  // Capped, since the triplets take 1.5 KB an unknown, or three times that.
  const Index side = std::clamp<Index>(std::cbrt(run.problem.a.rows() / a_node), 2, 100 / (a_node + 1) * 2);
  const Index n = side * side * side * a_node;
  const std::vector<Index> indices = tetrahedra(side, a_node);
  const Elements elements{Array(indices).on(backend), size};
  const MatrixAssembler assembler(n, elements);
  const Array<double> values = random_vector(assembler.value_count(), run.problem.seed).release().on(backend);
  LocalMatrix<double> a = assembler.assemble(values);
  const Count matrix_values = a.nonzeros() * sizeof(double);

  time("from elements", elements.indices.bytes() + values.bytes() + a.product_bytes(),
       [&] { static_cast<void>(MatrixAssembler(n, elements).assemble(values)); });
  time("refill", values.bytes() * 3 / 2 + matrix_values, [&] { assembler.refill(values, a); });
  {
    std::vector<Index> rows(values.size()), columns(values.size());
    for (Count k = 0; k < values.size(); ++k)
      rows[k] = indices[k / size], columns[k] = indices[k / size / size * size + k % size];
    const Coo<double> triplets{n, n, Array(std::move(rows)).on(backend),
                               Array(std::move(columns)).on(backend), values};
    time("from triplets", 2 * values.bytes() + a.product_bytes(), [&] {
      static_cast<void>(MatrixAssembler(n, n, triplets.row_indices, triplets.columns).assemble(values));
    });
  }

  const VectorAssembler loads(n, elements.indices);
  const Array<double> load_values = values.slice(0, loads.value_count());
  LocalVector<double> b = loads.assemble(load_values);
  time("refill vector", load_values.bytes() * 3 / 2 + b.array().bytes(),
       [&] { loads.refill(load_values, b); });

  std::vector<Index> face;
  for (Index i = 0; i < n; ++i) {
    if (i / a_node % side == 0) face.push_back(i);
  }
  DirichletConditions<double> conditions(n, Array(face).on(backend));
  time("eliminate", a.product_bytes() - matrix_values, [&] {
    a.values_changed();
    conditions.eliminate(a);
  });
}

const bool added = add_suite({"assembly", assembly_suite, [](const std::string& system) {
                                return system == "heat" || system == "elasticity";
                              }});

}  // namespace
}  // namespace krylith::bench
