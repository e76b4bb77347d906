#include "workloads/workloads.hpp"

#include <algorithm>
#include <charconv>

#include "krylith/utils/fail.hpp"
#include "workloads/generators.hpp"

namespace krylith::workloads {
namespace {

constexpr std::array<std::string_view, 3> size_names = {"small", "medium", "large"};

struct Workload {
  Description description;
  System (*generate)(Index, Random);
  std::array<Index, 3> edges;  ///< For each of size_names
  int entries_per_point;       ///< There are at most this many times m^dimensions entries.
  int dimensions = 3;
};

constexpr std::array<Workload, 14> all = {{
    {{"poisson", "7-point Laplacian, constant coefficients (SPD)"}, poisson, {32, 100, 256}, 7},
    {{"reservoir", "7-point finite volumes, permeability over six decades, thin cells (SPD)"},
     reservoir,
     {32, 100, 200},
     7},
    {{"heat", "P1 tetrahedra, irregular mesh and numbering, two materials (SPD)"}, heat, {32, 100, 200}, 15},
    {{"elasticity", "P1 tetrahedra, clamped beam, 3 interleaved unknowns a node (SPD)"},
     elasticity,
     {16, 48, 80},
     2 * 9 * 15},
    {{"convection", "7-point upwind convection-diffusion, recirculating flow (nonsymmetric)"},
     convection,
     {32, 100, 200},
     7},
    {{"graph", "shifted Laplacian of a power-law graph, very uneven rows (SPD)"}, graph, {32, 100, 160}, 17},
    {{"poisson2d", "5-point Laplacian on a square (SPD)", true}, poisson2d, {180, 1000, 4000}, 5, 2},
    {{"poisson27", "27-point Laplacian (SPD)", true}, poisson27, {32, 100, 160}, 27},
    {{"quadratic", "P2 triangles on a jittered square, diffusion (SPD)", true},
     quadratic,
     {90, 500, 1500},
     46,
     2},
    {{"heat-shuffled", "heat, with its nodes numbered at random (SPD)", true},
     heat_shuffled,
     {32, 100, 200},
     15},
    {{"stokes", "driven cavity on a staggered grid (saddle point, singular)", true},
     stokes,
     {20, 64, 128},
     33},
    {{"anisotropic", "7-point diffusion, coefficients 1, 1e-3 and 1e-6 along the axes (SPD)", true},
     anisotropic,
     {32, 100, 200},
     7},
    {{"heat-penalty", "heat, with its fixed nodes as penalties of 1e30 (SPD)", true},
     heat_penalty,
     {32, 100, 200},
     15},
    {{"reservoir-sealed", "reservoir, with no flow through any side (singular)", true},
     reservoir_sealed,
     {32, 100, 200},
     7},
}};

Index edge_points(const Workload& workload, std::string_view size) {
  if (const auto named = std::ranges::find(size_names, size); named != size_names.end())
    return workload.edges[named - size_names.begin()];
  const auto most =
      static_cast<Index>(std::pow(1.0 * max_index / workload.entries_per_point, 1.0 / workload.dimensions));
  Index m = 0;
  const char* end = size.data() + size.size();
  if (std::from_chars(size.data(), end, m).ptr != end || m < 2 || m > most)
    fail("'{}' is not a size of {}: use small, medium, large, or 2 to {} points along an edge", size,
         workload.description.name, most);
  return m;
}

}  // namespace

std::span<const Description> catalogue() {
  static constexpr auto descriptions = [] {
    std::array<Description, all.size()> list;
    std::ranges::transform(all, list.begin(), &Workload::description);
    return list;
  }();
  return descriptions;
}

LocalMatrix<double> elasticity_mass(std::string_view size, std::uint64_t seed) {
  return elasticity_mass(edge_points(*std::ranges::find(all, &elasticity, &Workload::generate), size),
                         Random{seed});
}

System drifted_reservoir(std::string_view size, std::uint64_t seed, int steps) {
  return drifted_reservoir(edge_points(*std::ranges::find(all, &reservoir, &Workload::generate), size),
                           {seed}, steps);
}

System make(std::string_view name, std::string_view size, std::uint64_t seed) {
  std::string known;
  for (const Workload& workload : all) {
    if (workload.description.name == name) return workload.generate(edge_points(workload, size), {seed});
    known.append(known.empty() ? "" : ", ").append(workload.description.name);
  }
  fail("there is no system named '{}': use one of {}", name, known);
}

}  // namespace krylith::workloads
