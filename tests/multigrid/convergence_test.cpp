// How fast multigrid converges. The bounds leave room for tuning, but not for a coarse level that does
// nothing.
#include "problem.hpp"

namespace krylith::testing {
namespace {

constexpr Grid plane = {48, 45}, cube = {14, 13, 12};

Numbers scales_over(int orders, Index n, std::uint64_t seed) {
  Random random(false, seed);
  Numbers scales(n);
  for (Number& scale : scales) scale = std::pow(10.0, orders * (random.below(1001) / 1000.0 - 0.5));
  return scales;
}

void check_refinement(const std::vector<Grid>& grids) {
  const Coarsening coarsening = each_coarsening();
  int first = 0;
  for (const Grid grid : grids) {
    CAPTURE(coarsening, grid.x, grid.z);
    Problem problem(diffusion(grid));
    const int iterations = problem.iterations({.coarsening = coarsening});
    if (first == 0) first = iterations;
    CHECK(iterations <= 2 * first);
    CHECK(problem.summary.operator_complexity() < 4);
  }
}

}  // namespace

TEST_CASE("Every coarsening converges with every cycle and smoother", "[multigrid]") {
  Problem problem(diffusion({33, 31}));
  for (const Coarsening coarsening : all_coarsenings) {
    for (const Smoother smoother : all_smoothers) {
      int with_v = 0;
      for (const Cycle cycle : all_cycles) {
        CAPTURE(coarsening, smoother, cycle);
        const int iterations = problem.iterations({coarsening, cycle, {smoother}});
        if (cycle == Cycle::v) with_v = iterations;
        CHECK(iterations <= std::min(with_v, bound_for(coarsening, 24, 32)));
        const AmgOptions& used = problem.summary.options;
        CHECK((used.coarsening == coarsening && used.cycle == cycle && used.smoother.kind == smoother));
        CHECK(problem.summary.levels.size() >= 3);
      }
    }
  }
}

TEST_CASE("More sweeps, and more visits to coarse levels, need fewer iterations", "[multigrid]") {
  Problem problem(diffusion(plane));
  for (const Smoother smoother : all_smoothers) {
    CAPTURE(smoother);
    int before = 40;
    for (const int sweeps : {1, 3, 16}) {
      CAPTURE(sweeps);
      const int iterations = problem.iterations({.smoother = {smoother, sweeps}});
      CHECK(iterations < before);
      before = iterations;
    }
  }
  const int with_v = problem.iterations({Coarsening::pairwise, Cycle::v});
  for (const Cycle cycle : {Cycle::w, Cycle::f, Cycle::k})
    CHECK(problem.iterations({Coarsening::pairwise, cycle}) < with_v);
}

SCALAR_TEST_CASE("Multigrid solves Hermitian and general systems of each scalar type", "[multigrid]") {
  const Coarsening coarsening = each_coarsening();
  CAPTURE(coarsening);
  Triplets hermitian = diffusion(cube), general = convection({31, 29}, 1);
  if (is_complex<TestType>) {
    for (auto& [i, j, value] : hermitian.entries) value *= std::polar(1.0, 0.05 * ((i < j) - (j < i)));
    general = scaled(general, {0.6, 0.8});
  }
  Problem<TestType> definite(hermitian), windy(general);
  for (const bool reduced : {true, false}) {
    const AmgOptions options{.coarsening = coarsening, .reduced_precision = reduced};
    CHECK(definite.iterations(options) <= bound_for(coarsening, 15, 22));
    CHECK(windy.iterations(options, {}, Method::gmres) <= bound_for(coarsening, 20, 30));
  }
}

TEST_CASE("Multigrid converges as a solver of its own", "[multigrid]") {
  const Coarsening coarsening = each_coarsening();
  CAPTURE(coarsening);
  Problem problem(diffusion({33, 31}));
  const Amg amg(problem.a, {.coarsening = coarsening, .coarsest_rows = few_rows});
  LocalVector<double> x;
  const SolveResult result = amg.solve(problem.b, x);
  check_solved(result, problem.reference, problem.rhs, x);
  CHECK(result.iterations <= bound_for(coarsening, 45, 90));
  CHECK(amg.solve(problem.b, x).iterations == 0);
  CHECK(problem.iterations({.coarsening = coarsening}, {}, Method::richardson) == result.iterations);
  x.fill(0);
  const SolveResult limited = amg.solve(problem.b, x, {.max_iterations = 2});
  CHECK((limited.status == Status::iteration_limit && limited.iterations == 2));
}

TEST_CASE("Multigrid solves convection-diffusion", "[multigrid]") {
  const Coarsening coarsening = each_coarsening();
  for (const double peclet : {0.5, 10.0, 1000.0}) {
    CAPTURE(coarsening, peclet);
    Problem problem(convection(plane, peclet));
    CHECK(problem.iterations({.coarsening = coarsening}, {}, Method::gmres) <= 30);
    CHECK(problem.iterations({.coarsening = coarsening, .smoother = {Smoother::gauss_seidel}}, {},
                             Method::bicgstab) <= 20);
  }
}

TEST_CASE("Multigrid solves pure Neumann problems, of one piece or several", "[multigrid]") {
  const Coarsening coarsening = each_coarsening();
  // Weights that no float holds, so that rounding spoils the row sums.
  const auto piece = [](Grid grid) {
    return diffusion(grid, Boundary::neumann, [](Point p, int) { return 1.1 + 0.3 * std::sin(p[0] + p[1]); });
  };
  Triplets pieces = piece({25, 24});
  for (const Grid grid : {Grid{2, 1}, {1, 1}, {3, 3}, {9, 8, 7}, {40, 1}})
    pieces = side_by_side(pieces, piece(grid));
  for (const Triplets& a : {piece(plane), piece(cube), piece({4, 4}), pieces}) {
    CAPTURE(coarsening, a.rows);
    Problem problem(a);
    CHECK(problem.iterations({.coarsening = coarsening}) <= bound_for(coarsening, 20, 30));
    CHECK(problem.summary.options.reduced_precision);
    CHECK(problem.error < 10);  // x does not drift along the null space.
  }
}

TEST_CASE("The sign and the size of a matrix change nothing for multigrid", "[multigrid]") {
  const Coarsening coarsening = each_coarsening();
  const Triplets a = diffusion({33, 31});
  const int unscaled = Problem(a).iterations({.coarsening = coarsening});
  for (const double factor : {-1.0, 1e200, 1e-200, -1e-40}) {
    CAPTURE(coarsening, factor);
    Problem problem(scaled(a, factor));
    CHECK(problem.iterations({.coarsening = coarsening}) <= unscaled + 2);
    CHECK(problem.summary.options.reduced_precision);
  }
}

TEST_CASE("Multigrid keeps its accuracy on badly scaled rows and columns", "[multigrid]") {
  const Coarsening coarsening = each_coarsening();
  CAPTURE(coarsening);
  const Triplets a = diffusion({24, 23});
  const Numbers scales = scales_over(12, a.rows, 1), ones(a.rows, 1);
  SECTION("Rows") {
    Problem problem(scaled(a, scales, ones));
    problem.iterations({.coarsening = coarsening}, {}, Method::automatic);
    CHECK(problem.error < 1e-6);
  }
  SECTION("Rows and columns") {
    Problem problem(scaled(a, scales, scales));
    Numbers x = problem.solution;
    for (Index i = 0; i < a.rows; ++i) x[i] /= scales[i];
    problem.set_solution(x);
    problem.iterations({.coarsening = coarsening});
    CHECK(problem.error < 1e-6);
  }
}

TEST_CASE("Penalty rows and identity rows do not slow multigrid", "[multigrid]") {
  const Coarsening coarsening = each_coarsening();
  Triplets penalty = diffusion(plane, Boundary::neumann), identity = penalty;
  for (auto& [i, j, value] : penalty.entries) value = i == j && i < plane.x ? 1e30 : value;
  for (auto& [i, j, value] : identity.entries) value = i < plane.x ? Number(i == j) : value;
  for (const auto& [a, method] : {std::pair(penalty, Method::cg), {identity, Method::gmres}}) {
    CAPTURE(coarsening, method);
    Problem problem(a);
    CHECK(problem.iterations({.coarsening = coarsening}, {}, method) <= bound_for(coarsening, 22, 35));
    CHECK(problem.error < 1e-6);
  }
}

TEST_CASE("Multigrid keeps its accuracy across jumps of the coefficient", "[multigrid]") {
  const Coarsening coarsening = each_coarsening();
  for (const double jump : {1.1e6, 1.1e9}) {
    CAPTURE(coarsening, jump);
    // Stiff islands, each of which nearly floats.
    Problem problem(diffusion(plane, Boundary::dirichlet,
                              [=](Point p, int) { return p[0] / 7 % 2 && p[1] / 7 % 2 ? jump : 1; }));
    for (const bool reduced : {false, true}) {
      CAPTURE(reduced);
      CHECK(problem.iterations({.coarsening = coarsening, .reduced_precision = reduced}) <=
            bound_for(coarsening, 40, 60));
      CHECK(problem.error < 1e-5);  // An island that is off by a constant hardly shows in the residual.
    }
  }
}

TEST_CASE("Multigrid follows an anisotropy", "[multigrid]") {
  const Coarsening coarsening = each_coarsening();
  for (const Grid grid : {plane, cube}) {
    for (const double weak : {1e-2, 1e-6}) {
      CAPTURE(coarsening, grid.z, weak);
      Problem problem(
          diffusion(grid, Boundary::dirichlet, [=](Point, int axis) { return axis == 1 ? 1 : weak; }));
      CHECK(problem.iterations({.coarsening = coarsening}) <= bound_for(coarsening, 20, 30));
      CHECK(problem.summary.operator_complexity() < 4);
    }
  }
}

TEST_CASE("Aggressive levels and truncation make a classical hierarchy smaller", "[multigrid]") {
  Problem problem(diffusion({18, 17, 16}));
  double before = infinity;
  for (const auto& [aggressive, most] : {std::pair(0, 0), {0, 2}, {1, 2}}) {
    CAPTURE(aggressive, most);
    CHECK(problem.iterations({.coarsening = Coarsening::classical,
                              .aggressive_levels = aggressive,
                              .max_interpolation = most}) <= 25);
    CHECK(problem.summary.operator_complexity() < before);
    before = problem.summary.operator_complexity();
  }
  CHECK(problem.iterations({.coarsening = Coarsening::classical, .aggressive_levels = 100}) <= 25);
}

TEST_CASE("Iteration counts stay bounded as the grid is refined", "[multigrid]") {
  check_refinement({{24, 24}, {96, 96}});
}

TEST_CASE("Iteration counts stay bounded up to large grids", "[large]") {
  SECTION("2D") { check_refinement({{50, 50}, {400, 400}}); }
  SECTION("3D") { check_refinement({{16, 16, 16}, {56, 56, 56}}); }
}

TEST_CASE("A matrix with nothing to coarsen has one level", "[multigrid]") {
  const Coarsening coarsening = each_coarsening();
  Triplets diagonal{5000, 5000};
  for (Index i = 0; i < diagonal.rows; ++i) diagonal.entries.push_back({i, i, 1 + i % 17});
  for (const Triplets& a : {diagonal, Triplets{}, Triplets{1, 1, {{0, 0, -3}}}}) {
    CAPTURE(coarsening, a.rows);
    Problem problem(a);
    CHECK(problem.iterations({.coarsening = coarsening}) <= 2);
    CHECK(problem.summary.levels.size() == 1);
    CHECK(problem.summary.bytes <= 100 * (a.rows + 1));
  }
}

TEST_CASE("The coarse levels of an expander graph do not fill in", "[large]") {
  Problem problem(expander(40'000, 5));
  for (const Coarsening coarsening : all_coarsenings) {
    CAPTURE(coarsening);
    CHECK(problem.iterations({.coarsening = coarsening}) <= 30);
    INFO(problem.summary);
    CHECK(problem.summary.operator_complexity() < 3);
  }
}

}  // namespace krylith::testing
