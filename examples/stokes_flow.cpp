// Stokes flow in a square, on a staggered grid, with the Schur-complement preconditioner. The iterations
// hardly grow with the grid, and the error falls with the square of its spacing.
#include <cmath>
#include <iostream>
#include <krylith/krylith.hpp>
#include <numbers>

using namespace krylith;

namespace {

constexpr double pi = std::numbers::pi;

/// The first component of a vortex, and of the force that drives it. The second is their mirror image.
double velocity(double x, double y) { return (1 - std::cos(2 * pi * x)) * std::sin(2 * pi * y); }
double force(double x, double y) {
  return 4 * pi * pi * (1 - 2 * std::cos(2 * pi * x)) * std::sin(2 * pi * y);
}

struct Outcome {
  SolveResult result;
  double error;
};

Outcome solve_on_grid(Index m) {
  const Index faces = (m - 1) * m, n = 2 * faces + m * m;
  const double h = 1.0 / m;
  std::vector<Index> rows, columns;
  std::vector<double> values, f(n), exact(2 * Count{faces});
  const auto add = [&](Index i, Index j, double value) {
    rows.push_back(i), columns.push_back(j), values.push_back(value);
  };
  // Face (a, b) of a component lies between cells a and a + 1 along its own axis.
  for (const int axis : {0, 1}) {
    for (Index face = 0; face < faces; ++face) {
      const Index a = face % (m - 1), b = face / (m - 1), i = axis * faces + face;
      const double sign = axis == 0 ? 1 : -1, x = (a + 1) * h, y = (b + 0.5) * h;
      exact[i] = sign * velocity(x, y);
      f[i] = h * h * (sign * force(x, y) + 1);  // The pressure is x + y.
      add(i, i, 4 + (b == 0) + (b == m - 1));   // A wall is half a cell away.
      if (a > 0) add(i, i - 1, -1), add(i - 1, i, -1);
      if (b > 0) add(i, i - (m - 1), -1), add(i - (m - 1), i, -1);
      for (const Index side : {0, 1}) {
        const Index cell = 2 * faces + (axis == 0 ? b * m + a + side : (a + side) * m + b);
        add(i, cell, side ? h : -h), add(cell, i, side ? h : -h);
      }
    }
  }
  LocalMatrix<double> stokes(Coo<double>{n, n, rows, columns, values});
  LocalVector<double> b(f), x, truth(exact);
  stokes.move_to_accelerator(), b.move_to_accelerator(), truth.move_to_accelerator();

  // Multigrid for the velocities, and Jacobi for the pressures' Schur complement.
  const SolveResult result = Gmres(stokes, Schur(stokes)).solve(b, x);
  truth -= x.segment(0, 2 * faces);
  return {result, truth.norm() * h};
}

}  // namespace

int main() {
  const Outcome coarse = solve_on_grid(64), fine = solve_on_grid(128);
  const double order = std::log2(coarse.error / fine.error);
  std::cout << coarse.result << '\n' << fine.result << "\norder of convergence " << order << '\n';
  const bool scales = fine.result.iterations <= 1.5 * coarse.result.iterations;
  return coarse.result.converged() && fine.result.converged() && scales && std::abs(order - 2) < 0.1 ? 0 : 1;
}
