// Water floods a layered oil reservoir of 100,000 cells. Each implicit time step takes a few Newton steps,
// whose Jacobians are solved with the two-stage pressure preconditioner.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <krylith/krylith.hpp>
#include <numeric>
#include <random>

using namespace krylith;

namespace {

constexpr Index nx = 50, ny = 50, nz = 40, cells = nx * ny * nz;
constexpr double compressibility = 1e-4, injected = 1;  // A cell's pore volume and the time step are 1.

/// Unknown 2 c is cell c's pressure, and 2 c + 1 its saturation with water. The equations are the balances of
/// water and oil.
using State = std::vector<double>;

struct Phase {
  double saturation, slope, mobility, mobility_slope;  // The slopes are by the water's saturation.
};

Phase phase_of(int phase, double water) {
  const double s = phase == 0 ? water : 1 - water, slope = phase == 0 ? 1 : -1,
               viscosity = phase == 0 ? 1 : 5;
  return {s, slope, s * s / viscosity, 2 * s * slope / viscosity};
}

struct Linearised {
  std::vector<double> residual = std::vector<double>(2 * Count{cells});
  std::vector<Index> rows, columns;
  std::vector<double> values;
  double produced = 0;

  void add(Index row, Index column, double value) {
    rows.push_back(row), columns.push_back(column), values.push_back(value);
  }
};

Linearised linearise(const std::vector<double>& permeability, const State& old, const State& now) {
  Linearised f;
  for (Index c = 0; c < cells; ++c) {
    const Index p = 2 * c, s = p + 1, x = c % nx, y = c / nx % ny;
    for (int phase = 0; phase < 2; ++phase) {
      const Index row = p + phase;
      const Phase own = phase_of(phase, now[s]);
      const double volume = 1 + compressibility * now[p];
      f.residual[row] +=
          volume * own.saturation - (1 + compressibility * old[p]) * phase_of(phase, old[s]).saturation;
      f.add(row, p, compressibility * own.saturation), f.add(row, s, volume * own.slope);

      if (x == 0 && y == 0 && phase == 0) f.residual[row] -= injected;
      if (x == nx - 1 && y == ny - 1) {  // A well that is held at zero pressure
        const double rate = permeability[c] * own.mobility * now[p];
        f.residual[row] += rate, f.produced += rate;
        f.add(row, p, permeability[c] * own.mobility),
            f.add(row, s, permeability[c] * own.mobility_slope * now[p]);
      }
      for (const Index step : {x + 1 < nx ? 1 : 0, y + 1 < ny ? nx : 0, c + nx * ny < cells ? nx * ny : 0}) {
        if (step == 0) continue;
        const Index q = p + 2 * step, upwind = now[p] >= now[q] ? s : q + 1;
        const double face = 2 / (1 / permeability[c] + 1 / permeability[c + step]), drop = now[p] - now[q];
        const Phase moving = phase_of(phase, now[upwind]);
        for (const auto& [equation, sign] : {std::pair(row, face), std::pair(q + phase, -face)}) {
          f.residual[equation] += sign * moving.mobility * drop;
          f.add(equation, p, sign * moving.mobility), f.add(equation, q, -sign * moving.mobility);
          f.add(equation, upwind, sign * moving.mobility_slope * drop);
        }
      }
    }
  }
  return f;
}

}  // namespace

int main() {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  std::vector<double> permeability;
  for (Index z = 0; z < nz; ++z)
    std::generate_n(std::back_inserter(permeability), nx * ny,
                    [&, layer = normal(random)] { return 100 * std::exp(layer + normal(random)); });

  State now(2 * Count{cells});
  for (Index c = 0; c < cells; ++c) now[2 * c + 1] = 0.1;
  const State old = now;
  const SolveOptions cpr{.solver = Method::gmres,
                         .preconditioner = Preconditioner::cpr,
                         .iteration = {.relative_tolerance = 1e-6},
                         .cpr = {.cells = {.block_size = 2, .pressure = 0}}};
  for (int newton = 0; newton < 20; ++newton) {
    const Linearised f = linearise(permeability, old, now);
    LocalVector<double> residual(f.residual), correction;
    if (residual.norm() < 1e-6) {
      double stored = 0;
      for (Index p = 0; p < 2 * cells; p += 2) stored += compressibility * now[p];
      std::cout << "injected " << injected * nz << ", produced " << f.produced << ", stored " << stored
                << '\n';
      return std::abs(injected * nz - f.produced - stored) < 1e-3 ? 0 : 1;
    }
    LocalMatrix<double> jacobian(Coo<double>{2 * cells, 2 * cells, f.rows, f.columns, f.values});
    jacobian.move_to_accelerator(), residual.move_to_accelerator();
    const SolveResult result = solve(jacobian, residual, correction, cpr);
    std::cout << "Newton residual " << residual.norm() << ": " << result << '\n';
    if (!result.converged() || result.iterations > 60) return 1;

    const std::vector<double> change = correction.to_vector();
    for (Index p = 0; p < 2 * cells; p += 2) {
      now[p] -= change[p];
      now[p + 1] = std::clamp(now[p + 1] - std::clamp(change[p + 1], -0.2, 0.2), 0.0, 1.0);
    }
  }
  return 1;
}
