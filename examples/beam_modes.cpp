// Finds the ten lowest modes of vibration of a clamped steel beam, and compares their frequencies with beam
// theory.
#include <algorithm>
#include <cstdio>
#include <krylith/krylith.hpp>

namespace {

using namespace krylith;
using std::numbers::pi;

constexpr std::array<int, 3> cells = {100, 6, 4};  // Cubes, along the length, the width and the height
constexpr double edge = 0.01, length = cells[0] * edge, width = cells[1] * edge, height = cells[2] * edge;
constexpr double density = 7850, young = 210e9, poisson = 0.3;
constexpr double shear = young / (2 + 2 * poisson), lame = 2 * shear * poisson / (1 - 2 * poisson);

/// The integral over a cube of the product of the trilinear hat functions of corners p and q, which are
/// differentiated along the axes i and j. An axis of -1 stands for no derivative.
double integral(int p, int i, int q, int j) {
  double product = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const double slope_p = p >> axis & 1 ? 1 : -1, slope_q = q >> axis & 1 ? 1 : -1;
    product *= axis == i && axis == j ? slope_p * slope_q / edge
               : axis == i            ? slope_p / 2
               : axis == j            ? slope_q / 2
                                      : edge / (slope_p == slope_q ? 3 : 6);
  }
  return product;
}

struct Model {
  LocalMatrix<double> stiffness, mass;
  LocalVector<double> coordinates;
};

/// The nodes of the clamped end have no unknowns.
Model assemble() {
  constexpr Index section = (cells[1] + 1) * (cells[2] + 1), nodes = cells[0] * section;
  struct Entries {
    std::vector<Index> rows, columns;
    std::vector<double> values;
    void add(Index row, Index column, double value) {
      rows.push_back(row), columns.push_back(column), values.push_back(value);
    }
    LocalMatrix<double> summed() {
      return LocalMatrix(Coo<double>{3 * nodes, 3 * nodes, rows, columns, values});
    }
  } stiffness, mass;
  std::vector<double> coordinates(3 * nodes);

  for (int cell = 0; cell < cells[0] * cells[1] * cells[2]; ++cell) {
    std::array<Index, 8> corners{};
    for (int p = 0; p < 8; ++p) {
      const std::array at = {cell % cells[0] + p % 2, cell / cells[0] % cells[1] + p / 2 % 2,
                             cell / cells[0] / cells[1] + p / 4};
      corners[p] = (at[0] - 1) * section + at[1] * (cells[2] + 1) + at[2];
      for (int axis = 0; axis < 3 && corners[p] >= 0; ++axis)
        coordinates[axis * nodes + corners[p]] = at[axis] * edge;
    }
    for (int p = 0; p < 8; ++p) {
      for (int q = 0; q < 8; ++q) {
        if (corners[p] < 0 || corners[q] < 0) continue;
        const double gradients = integral(p, 0, q, 0) + integral(p, 1, q, 1) + integral(p, 2, q, 2);
        for (int i = 0; i < 3; ++i) {
          mass.add(3 * corners[p] + i, 3 * corners[q] + i, density * integral(p, -1, q, -1));
          for (int j = 0; j < 3; ++j) {
            stiffness.add(
                3 * corners[p] + i, 3 * corners[q] + j,
                lame * integral(p, i, q, j) + shear * (integral(p, j, q, i) + (i == j ? gradients : 0)));
          }
        }
      }
    }
  }
  return {stiffness.summed(), mass.summed(), LocalVector<double>(coordinates, 3)};
}

/// Angular frequencies, rising. Bending has Timoshenko's first correction, for shear and rotary inertia.
std::vector<std::pair<double, const char*>> beam_theory() {
  const double sound = std::sqrt(young / density), aspect = height / width;
  const double torsion_over_polar =
      (4 - 2.52 * aspect * (1 - std::pow(aspect, 4) / 12)) / (1 + 1 / (aspect * aspect));
  std::vector<std::pair<double, const char*>> modes;
  for (int k = 0; k < 10; ++k) {
    const double wave = (k + 0.5) * pi / length, bent = k == 0   ? 1.8751 / length
                                                        : k == 1 ? 4.6941 / length
                                                                 : wave;
    for (const auto& [thickness, name] :
         {std::pair(height, "bending, up"), std::pair(width, "bending, sideways")}) {
      const double slender = bent * thickness / std::sqrt(12);
      modes.emplace_back(
          sound * bent * slender / std::sqrt(1 + slender * slender * (1 + 1.2 * young / shear)), name);
    }
    modes.emplace_back(wave * std::sqrt(shear / density * torsion_over_polar), "twisting");
    modes.emplace_back(wave * sound, "stretching");
  }
  std::ranges::sort(modes, {}, [](const auto& mode) { return mode.first; });
  return modes;
}

}  // namespace

int main() try {
  auto [stiffness, mass, coordinates] = assemble();
  stiffness.move_to_accelerator();
  mass.move_to_accelerator();

  const EigenResult<double> modes =
      lobpcg(stiffness, {.count = 10}, {.mass = &mass, .hints = {.coordinates = &coordinates}});
  std::printf("%s: %d unknowns, %d iterations\n", modes.method.c_str(), stiffness.rows(), modes.iterations);
  std::printf("%9s %9s %9s  mode\n", "Hz", "theory", "residual");

  bool is_right = modes.converged();
  const auto theory = beam_theory();
  for (int k = 0; k < 10; ++k) {
    LocalVector<double> elastic, inertial;
    stiffness.apply(modes.vectors.column(k), elastic);
    mass.apply(modes.vectors.column(k), inertial);
    const double residual = LocalVector<double>(elastic - modes.values[k] * inertial).norm() / elastic.norm();
    const double frequency = std::sqrt(modes.values[k]);
    std::printf("%9.1f %9.1f %9.1e  %s\n", frequency / 2 / pi, theory[k].first / 2 / pi, residual,
                theory[k].second);
    is_right &= residual < 2e-6 && std::abs(frequency / theory[k].first - 1) < 0.04;
  }
  return is_right ? 0 : 1;
} catch (const krylith::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
