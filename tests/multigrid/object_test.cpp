// An Amg as an operator and as an object: updates, moves, summaries, errors and repeatability.
#include <sstream>

#include "problem.hpp"

namespace krylith::testing {
namespace {

constexpr Grid grid = {33, 31};
constexpr AmgOptions deep = {.coarsest_rows = few_rows};

/// The pattern of diffusion(grid).
Triplets uneven(double amplitude) {
  return diffusion(grid, Boundary::dirichlet,
                   [=](Point p, int) { return 50 * (1 + amplitude * std::sin(0.2 * p[0] + 0.1 * p[1])); });
}

template <class T>
Numbers applied(const Amg<T>& amg, const Numbers& x, Index columns = 1) {
  LocalVector<T> y;
  amg.apply(vector_of<T>(x, columns, amg.backend()), y);
  return numbers_of(y);
}

/// Solves the system that the Amg itself holds.
int check_solves(const Amg<double>& amg, const Triplets& reference) {
  const Numbers b = Random().numbers(reference.rows);
  LocalVector<double> x;
  const SolveResult result = amg.solve(vector_of<double>(b, 1, amg.backend()), x, {.max_iterations = 150});
  check_solved(result, reference, b, x);
  return result.iterations;
}

std::vector<double> outcome_of(const Triplets& a, const AmgOptions& options) {
  const System<double> system(a);
  LocalVector<double> x;
  const SolveResult result =
      solve(system.a, system.b, x, {Method::gmres, Preconditioner::amg, {.max_iterations = 3}, options});
  REQUIRE(result.iterations == 3);
  return x.to_vector();
}

}  // namespace

TEMPLATE_TEST_CASE("V- and W-cycles are Hermitian and positive", "[multigrid]", double, ComplexDouble) {
  const bool single_sweep = GENERATE(false, true);
  Triplets reference = uneven(0.9);
  if (is_complex<TestType>) {
    for (auto& [i, j, value] : reference.entries) value *= std::polar(1.0, 0.05 * ((i < j) - (j < i)));
  }
  const auto a = matrix_of<TestType>(reference);
  Random random(is_complex<TestType>);
  const Numbers u = random.numbers(a.rows()), v = random.numbers(a.rows());
  for (const Coarsening coarsening : all_coarsenings) {
    for (const Smoother smoother : all_smoothers) {
      CAPTURE(coarsening, smoother, single_sweep);
      const Amg amg(a, {.coarsening = coarsening,
                        .cycle = single_sweep ? Cycle::w : Cycle::v,
                        .smoother = {smoother, single_sweep ? 1 : 2},
                        .coarsest_rows = few_rows,
                        .reduced_precision = false});
      const Numbers mu = applied(amg, u), mv = applied(amg, v);
      const Expected forth = dot(u, mv);
      CHECK(std::abs(forth.values[0] - dot(mu, v).values[0]) <= 1e-12 * forth.sizes[0]);
      CHECK(dot(u, mu).values[0].real() > 0);
    }
  }
}

TEST_CASE("A cycle applies to blocks, and to vectors of any size", "[multigrid]") {
  const Amg amg(matrix_of<double>(diffusion(grid)), deep);
  const Numbers x = Random().numbers(amg.rows()), y = applied(amg, x);
  for (const double factor : {0.0, 1e200, -1e-200}) {
    CAPTURE(factor);
    Numbers block = x;
    for (const Number value : x) block.push_back(factor * value);
    const Numbers both = applied(amg, block, 2);
    CHECK(relative_error({both.begin(), both.begin() + amg.rows()}, y) == 0);
    CHECK(relative_error({both.begin() + amg.rows(), both.end()}, scaled(y, factor)) < 1e-4);
  }
  auto sum = vector_of<double>(y);
  amg.apply_add(2, vector_of<double>(x), sum);
  CHECK(relative_error(numbers_of(sum), scaled(y, 3)) < 1e-6);
}

TEST_CASE("An update takes new values, in place or from another matrix", "[multigrid]") {
  const Coarsening coarsening = each_coarsening();
  CAPTURE(coarsening);
  System<double> system(diffusion(grid));
  Amg amg(system.a, {.coarsening = coarsening, .coarsest_rows = few_rows});
  const Cg cg(system.a, amg);
  const int fresh = system.check(cg);
  for (const double factor : {3.0, -1e100}) {
    system.a.scale(factor), system.reference = scaled(system.reference, factor);
    amg.update(system.a);
    CHECK(system.check(cg) <= fresh + 2);
  }
  const Count coarse_entries = amg.summary().levels.at(1).entries;
  for (const double amplitude : {0.3, 0.8}) {
    amg.update(matrix_of<double>(uneven(amplitude), Format::ell));
    check_solves(amg, uneven(amplitude));
    CHECK(amg.summary().levels.at(1).entries == coarse_entries);
    CHECK(amg.summary().seconds.coarsening == 0);
  }
}

TEST_CASE("Many small updates converge as well as a fresh set-up does", "[multigrid]") {
  const Smoother kind = GENERATE(Smoother::chebyshev, Smoother::gauss_seidel);
  const AmgOptions options{.smoother = {kind}, .coarsest_rows = few_rows};
  Amg amg(matrix_of<double>(uneven(0)), options);
  for (int step = 0; step <= 12; ++step) {
    CAPTURE(kind, step);
    const Triplets drifted = scaled(uneven(0.02 * step), 1 + 0.04 * step);
    amg.update(matrix_of<double>(drifted));
    CHECK(check_solves(amg, drifted) <= check_solves(Amg(matrix_of<double>(drifted), options), drifted) + 3);
  }
}

TEST_CASE("Updates do not depend on the arrays of earlier matrices", "[multigrid]") {
  const Csr<double> arrays = matrix_of<double>(uneven(0)).to_csr();
  const auto columns = arrays.columns.clone(tested());
  Csr<double> viewed = arrays;
  viewed.columns = Array<Index>::view(columns.data(), columns.size(), tested());
  Amg amg(LocalMatrix<double>{viewed}, deep);
  amg.update(LocalMatrix(viewed));
  amg.update(matrix_of<double>(uneven(0.3)));
  array_of(std::vector<Index>(columns.size(), 0)).copy_to(columns.data(), *tested());
  amg.update(matrix_of<double>(uneven(0.8)));
  CHECK(check_solves(amg, uneven(0.8)) <= 20);
}

TEST_CASE("Preconditioners refuse a matrix that was given a shape they cannot follow", "[multigrid]") {
  auto a = matrix_of<double>(diffusion(grid));
  const LocalVector<double> constant(a.rows(), 1, tested());
  const Amg amg(a, deep, {.near_null_space = &constant});
  const Jacobi jacobi(a);
  a.copy_from(matrix_of<double>(diffusion({50, 50})));
  CHECK_THAT(error_of([&] { static_cast<void>(amg.summary()); }), ContainsSubstring("hints"));
  a.copy_from(LocalMatrix<double>(5, 3));
  CHECK_THAT(error_of([&] { jacobi.prepare(1); }), ContainsSubstring("square"));
}

TEST_CASE("An update with the first values gives the first cycle back", "[multigrid]") {
  const Beam beam({20, 9});
  const auto a = matrix_of<double>(beam.stiffness);
  const auto coordinates = vector_of<double>(beam.coordinates, 2);
  const Numbers x = Random().numbers(a.rows());
  Amg amg(a, deep, {.coordinates = &coordinates});
  const Numbers first = applied(amg, x);
  amg.update(a);
  amg.update(matrix_of<double>(scaled(beam.stiffness, 4)));
  CHECK(relative_error(applied(amg, x), scaled(first, 0.25)) < 1e-4);
  amg.update(a);
  CHECK(relative_error(applied(amg, x), first) < 1e-4);
}

TEST_CASE("A refused update leaves the hierarchy as it was", "[multigrid]") {
  const Triplets reference = diffusion(grid);
  const auto a = matrix_of<double>(reference);
  Triplets moved = reference, poisoned = reference;
  moved.entries.front().col = 100;
  poisoned.entries[77].value = not_a_number;
  Amg amg(a, deep);
  // Before the first set-up, after it, and after an update.
  for (int stage = 0; stage < 3; ++stage) {
    CAPTURE(stage);
    for (const Triplets& other : {moved, diffusion({31, 33}), diffusion({5, 5})})
      CHECK_THAT(error_of([&] { amg.update(matrix_of<double>(other)); }), ContainsSubstring("pattern"));
    CHECK_THAT(error_of([&] { amg.update(matrix_of<double>(poisoned)); }), ContainsSubstring("finite"));
    check_solves(amg, reference);
    if (stage == 1) amg.update(a);
  }
}

TEST_CASE("Multigrid follows edits and moves of its matrix, and outlives it", "[multigrid]") {
  const Triplets reference = scaled(diffusion(grid), -8);
  auto a = matrix_of<double>(diffusion(grid), host_backend());
  const Amg amg(a, deep);
  const int first = check_solves(amg, diffusion(grid));
  a.scale(-8);
  CHECK(check_solves(amg, reference) <= first + 1);
  a.move_to(tested());
  CHECK(amg.backend() == tested());
  const int there = check_solves(Amg(a, deep), reference);
  CHECK(check_solves(amg, reference) == there);
  a.convert_to(Format::dia);
  a = LocalMatrix<double>();
  CHECK(check_solves(amg, reference) <= there + 1);
}

TEST_CASE("Strengthening rebuilds the hierarchy in full precision, once", "[multigrid]") {
  const System<double> system(uneven(0.5));
  const Amg amg(system.a, deep), full(system.a, {.coarsest_rows = few_rows, .reduced_precision = false});
  const Cg cg(system.a, amg);
  const int reduced = system.check(cg);
  CHECK(amg.summary().options.reduced_precision);
  CHECK(amg.summary().bytes < full.summary().bytes);
  CHECK(amg.strengthen());
  CHECK(system.check(cg) <= reduced);
  CHECK(!amg.summary().options.reduced_precision);
  CHECK(relative_error(applied(amg, system.rhs), applied(full, system.rhs)) < 1e-13);
  // What is left is to bound the spectrum in place of estimating it.
  CHECK(amg.strengthen());
  CHECK(system.check(cg) <= 2 * reduced);
  CHECK(!amg.strengthen());
}

TEST_CASE("A solve that single precision cannot finish goes on in full precision", "[multigrid]") {
  // The two halves of b are further apart than the whole range of a float.
  Problem problem(side_by_side(scaled(diffusion(grid), 1e100), diffusion(grid)));
  CHECK(problem.iterations({}, {}, Method::richardson) <= 200);
  CHECK(problem.error < 1e-6);
  CHECK(!problem.summary.options.reduced_precision);
}

TEST_CASE("The summary describes the hierarchy", "[multigrid]") {
  Problem problem(diffusion(grid));
  const AmgSummary summary = Amg(problem.a, deep).summary();
  const auto& levels = summary.levels;
  REQUIRE(levels.size() >= 3);
  CHECK((levels[0].rows == problem.a.rows() && levels[0].entries == problem.a.nonzeros()));
  CHECK((levels.back().rows <= few_rows && levels.back().layout == "inverse"));
  double entries = levels[0].entries;
  for (std::size_t l = 1; l < levels.size(); ++l) {
    CHECK((levels[l].rows < levels[l - 1].rows && levels[l - 1].rows > few_rows));
    entries += levels[l].entries;
  }
  CHECK(summary.operator_complexity() == entries / levels[0].entries);
  CHECK((summary.bytes > 12 * problem.a.rows() && summary.bytes < 10 * problem.a.product_bytes()));
  const AmgOptions& options = summary.options;
  CHECK((options.coarsening != Coarsening::automatic && options.cycle != Cycle::automatic));
  CHECK((options.smoother.kind != Smoother::automatic && options.block_size == 1 &&
         options.strength_threshold));
  const std::string text = (std::ostringstream() << summary).str();
  for (const char* part : {"1023", "4987", "inverse", "operator complexity", "galerkin", "single precision"})
    CHECK_THAT(text, ContainsSubstring(part));

  for (const int most : {1, 2}) {
    problem.iterations({.max_levels = most});
    CHECK(std::ssize(problem.summary.levels) == most);
  }
  LocalVector<double> x;
  CHECK(!solve(problem.a, problem.b, x, {.preconditioner = Preconditioner::jacobi}).multigrid);
}

TEST_CASE("Multigrid refuses bad options and matrices, and names the cause", "[multigrid]") {
  const auto error_with = [](const Triplets& a, const AmgOptions& options) {
    return error_of([&] { (void)Amg(matrix_of<double>(a), options).summary(); });
  };
  const std::pair<AmgOptions, const char*> refused[] = {
      {{.smoother = {.sweeps = 0}}, "sweeps"},
      {{.strength_threshold = 1.5}, "strength_threshold"},
      {{.strength_threshold = not_a_number}, "strength_threshold"},
      {{.aggressive_levels = -1}, "aggressive_levels"},
      {{.max_interpolation = -1}, "max_interpolation"},
      {{.block_size = -1}, "block_size"},
      {{.block_size = 7}, "block_size"},
      {{.coarsest_rows = -1}, "coarsest_rows"},
      {{.coarsest_rows = 1'000'000}, "coarsest_rows"},
      {{.max_levels = 0}, "max_levels"}};
  for (const auto& [options, name] : refused)
    CHECK_THAT(error_with(diffusion({6, 5}), options), ContainsSubstring(name));
  CHECK_THAT(error_with({3, 4}, {}), ContainsSubstring("square"));
  for (const Coarsening coarsening : all_coarsenings) {
    for (const double value : {not_a_number, infinity}) {
      for (const int entry : {0, 2, 101}) {  // The middle one is on the diagonal.
        CAPTURE(coarsening, value, entry);
        Triplets a = diffusion({9, 8});
        a.entries[entry].value = value;
        CHECK_THAT(error_with(a, {.coarsening = coarsening, .coarsest_rows = few_rows}),
                   ContainsSubstring("finite"));
      }
    }
  }
}

TEST_CASE("Two runs of multigrid give the same bits", "[multigrid]") {
  const AmgOptions options{
      each_coarsening(), Cycle::k, {GENERATE(Smoother::automatic, Smoother::gauss_seidel)}};
  CAPTURE(options.coarsening, options.smoother.kind);
  for (const Triplets& a : {diffusion({15, 14, 13}), Beam({25, 20}).stiffness})
    CHECK((outcome_of(a, options) == outcome_of(a, options)));
}

TEST_CASE("Multigrid repeats bit for bit at size, whatever the number of threads", "[large]") {
  const RestoreBackend restore;
  const AmgOptions options{
      each_coarsening(), Cycle::k, {GENERATE(Smoother::automatic, Smoother::gauss_seidel)}};
  for (const Triplets& a : {convection({301, 277}, 0.3), Beam({24, 15, 14}).stiffness}) {
    std::vector<double> first;
    for (const int threads : {1, 2, 7}) {
      CAPTURE(options.coarsening, options.smoother.kind, a.rows, threads);
      set_backend("host", {.threads = threads});
      const std::vector<double> outcome = outcome_of(a, options);
      if (threads == 1) first = outcome;
      CHECK((outcome == first));
    }
  }
}

}  // namespace krylith::testing
