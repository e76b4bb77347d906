// Heat flows through a disc, whose conductivity rises with time: du/dt = k(t) (u_xx + u_yy) + 1. This solves
// for u with linear triangles and Crank-Nicolson steps on three meshes, and checks that the error falls as
// h^2.
//
//   example_heat_flow [backend [result.vtk]]
#include <array>
#include <cmath>
#include <fstream>
#include <iostream>
#include <krylith/krylith.hpp>
#include <numbers>
#include <random>

using namespace krylith;
using Vector = LocalVector<double>;

namespace {

struct Point {
  double x, y;
};

struct Mesh {
  std::vector<Point> points;
  std::vector<Index> triangles;  ///< Three corners each, anticlockwise
  std::vector<Index> boundary;
};

/// Rings of jittered points, each joined to the one inside it.
Mesh make_disc(int rings) {
  Mesh mesh{.points = {{0, 0}}};
  std::mt19937 random(1);
  const auto jitter = [&] { return 0.3 * (random() * 0x1p-32 - 0.5); };
  for (Index ring = 1, inner = 0, inner_count = 1; ring <= rings; ++ring) {
    const Index outer = mesh.points.size(), count = 7 * ring;
    for (Index k = 0; k < count; ++k) {
      const double angle = 2 * std::numbers::pi * (k + jitter()) / count;
      const double radius = ring == rings ? 1 : (ring + jitter()) / rings;
      mesh.points.push_back({radius * std::cos(angle), radius * std::sin(angle)});
      if (ring == rings) mesh.boundary.push_back(outer + k);
    }
    // Walk round both rings, always along the one that is behind.
    for (Index in = 0, out = 0; out < count;) {
      const bool along_inner =
          ring > 1 && in < inner_count && (2 * in + 1) * count < (2 * out + 1) * inner_count;
      mesh.triangles.insert(mesh.triangles.end(), {inner + in % inner_count, outer + out});
      mesh.triangles.push_back(along_inner ? inner + ++in % inner_count : outer + ++out % count);
    }
    inner = outer, inner_count = count;
  }
  return mesh;
}

/// The triangles' 3 x 3 matrices and their vectors, one after another.
struct ElementValues {
  std::vector<double> mass, stiffness, load;
};

ElementValues integrate(const Mesh& mesh) {
  ElementValues values;
  for (std::size_t first = 0; first < mesh.triangles.size(); first += 3) {
    std::array<Point, 3> sides;  // Opposite each corner
    for (int i = 0; i < 3; ++i) {
      const Point from = mesh.points[mesh.triangles[first + (i + 1) % 3]];
      const Point to = mesh.points[mesh.triangles[first + (i + 2) % 3]];
      sides[i] = {to.x - from.x, to.y - from.y};
    }
    const double area = (sides[0].x * sides[1].y - sides[0].y * sides[1].x) / 2;
    for (int i = 0; i < 3; ++i) {
      values.load.push_back(area / 3);
      for (int j = 0; j < 3; ++j) {
        values.mass.push_back(area / (i == j ? 6 : 12));
        values.stiffness.push_back((sides[i].x * sides[j].x + sides[i].y * sides[j].y) / (4 * area));
      }
    }
  }
  return values;
}

double conductivity(double time) { return 1 + time; }

/// A hot spot that spreads, on top of the even warming. `spread` is the integral of the conductivity.
double exact(Point at, double time) {
  const double spread = 0.05 + time + time * time / 2;
  return time + 0.05 / spread * std::exp(-(std::pow(at.x - 0.3, 2) + at.y * at.y) / (4 * spread));
}

Vector on_accelerator(std::vector<double> values) {
  return Vector(Array(std::move(values)).on(accelerator()));
}

Vector exact_at(const std::vector<Point>& points, double time) {
  std::vector<double> values;
  values.reserve(points.size());
  for (const Point point : points) values.push_back(exact(point, time));
  return on_accelerator(std::move(values));
}

struct Outcome {
  Vector temperature;
  double error;  ///< In the L2 norm
};

Outcome simulate(const Mesh& mesh, double end_time, int steps) {
  // The indices are sorted once. From here on, all that is large stays on the accelerator.
  const Index n = mesh.points.size();
  const Elements triangles{Array(mesh.triangles).on(accelerator()), 3};
  const MatrixAssembler assembler(n, triangles);
  const ElementValues values = integrate(mesh);
  const Vector masses = on_accelerator(values.mass), stiffnesses = on_accelerator(values.stiffness);
  const LocalMatrix<double> mass = assembler.assemble(masses.array());
  const LocalMatrix<double> stiffness = assembler.assemble(stiffnesses.array());
  const Vector load = VectorAssembler(n, triangles.indices).assemble(on_accelerator(values.load).array());

  DirichletConditions<double> conditions(n, Array(mesh.boundary).on(accelerator()));
  std::vector<Point> rim;
  rim.reserve(mesh.boundary.size());
  for (const Index node : mesh.boundary) rim.push_back(mesh.points[node]);

  LocalMatrix<double> a = assembler.assemble(masses.array());
  Solver solver(a, {.iteration = {.relative_tolerance = 1e-10}});
  Vector u = exact_at(mesh.points, 0), b, element_matrices;
  const double dt = end_time / steps;
  int iterations = 0, set_ups = 0;
  std::string method;
  for (int step = 0; step < steps; ++step) {
    // (M + w K) u_next = (M - w K) u + dt f
    const double weight = dt / 2 * conductivity((step + 0.5) * dt);
    element_matrices = masses + weight * stiffnesses;
    assembler.refill(element_matrices.array(), a);
    conditions.eliminate(a);

    b = dt * load;
    mass.apply_add(1, u, b);
    stiffness.apply_add(-weight, u, b);
    conditions.impose(exact_at(rim, (step + 1) * dt), b);

    // The solver sees the new values, and keeps its set-up for as long as that pays.
    const SolveResult result = solver.solve(b, u);
    if (!result.converged()) throw Error("step " + std::to_string(step) + " did not converge");
    iterations += result.iterations, set_ups += result.set_up != SolveResult::SetUp::kept,
        method = result.method;
  }

  const Vector difference = u - exact_at(mesh.points, end_time);
  const double error = std::sqrt(bilinear_form(difference, mass, difference));
  std::cout << n << " nodes, " << steps << " steps of " << method << ": " << set_ups << " set-ups, "
            << iterations << " iterations, error " << error << '\n';
  return {std::move(u), error};
}

void write_vtk(const std::string& path, const Mesh& mesh, const Vector& temperature) {
  std::ofstream out(path);
  const std::size_t cells = mesh.triangles.size() / 3;
  out << "# vtk DataFile Version 3.0\nHeat flow\nASCII\nDATASET UNSTRUCTURED_GRID\n";
  out << "POINTS " << mesh.points.size() << " double\n";
  for (const auto [x, y] : mesh.points) out << x << ' ' << y << " 0\n";
  out << "CELLS " << cells << ' ' << 4 * cells << '\n';
  for (std::size_t k = 0; k < 3 * cells; k += 3)
    out << "3 " << mesh.triangles[k] << ' ' << mesh.triangles[k + 1] << ' ' << mesh.triangles[k + 2] << '\n';
  out << "CELL_TYPES " << cells << '\n';
  for (std::size_t k = 0; k < cells; ++k) out << "5\n";  // A triangle
  out << "POINT_DATA " << mesh.points.size() << "\nSCALARS temperature double\nLOOKUP_TABLE default\n";
  for (const double value : temperature.to_vector()) out << value << '\n';
  if (!out.flush()) throw FileError(path + ": cannot be written");
  std::cout << "wrote " << path << '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc > 1) set_backend(argv[1]);  // "host", "gpu" or "auto". Nothing else depends on the choice.
  std::cout << backend_info() << '\n';

  bool second_order = true;
  double last_error = 0;
  constexpr int coarsest = 40, finest = 160;
  for (int rings = coarsest; rings <= finest; rings *= 2) {
    const Mesh mesh = make_disc(rings);
    const auto [temperature, error] = simulate(mesh, 0.1, rings / 4);
    if (rings > coarsest) {
      const double order = std::log2(last_error / error);
      std::cout << "  order of convergence " << order << '\n';
      second_order &= std::abs(order - 2) < 0.2;
    }
    last_error = error;
    if (rings == finest) write_vtk(argc > 2 ? argv[2] : "heat_flow.vtk", mesh, temperature);
  }
  return second_order ? 0 : 1;
} catch (const Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
