// Products and solves with several columns.
#include "../multigrid/problem.hpp"
#include "../support/emulated_device.hpp"
#include "krylith/base/columns.hpp"

namespace krylith::testing {
namespace {

template <class T>
constexpr double tolerance = sizeof(Real<T>) == 4 ? 1e-5 : 1e-8;

Numbers column_of(const Numbers& block, Index rows, Index j) {
  return {block.begin() + j * rows, block.begin() + (j + 1) * rows};
}

/// Columns of very different sizes, of which the third is zero.
Numbers uneven_block(bool complex, Index rows, Index columns) {
  Numbers b = Random(complex, 9).numbers(rows * columns);
  for (Index i = 0; i < rows * columns; ++i) b[i] *= i / rows == 2 ? 0 : std::pow(100.0, i / rows % 5 - 2);
  return b;
}

template <class T>
void check_columns(const Triplets& a, const Numbers& b, const LocalVector<T>& x) {
  for (Index j = 0; j < x.columns(); ++j) {
    INFO("column " << j);
    const Numbers rhs = column_of(b, a.rows, j), solution = numbers_of(x.column(j));
    if (norm(rhs) == 0) {
      CHECK(norm(solution) == 0);
      continue;
    }
    const Residuals found = residuals(a, rhs, solution);
    CHECK(std::max(found.plain, found.weighted) <= 1.2 * tolerance<T>);
  }
}

/// The calls of one kind that a piece of work makes.
Count calls_of(const std::string& start_of_name, const std::function<void()>& work) {
  set_profiling(true);
  work();
  set_profiling(false);
  Count calls = 0;
  for (const ProfileEntry& entry : take_profile())
    calls += entry.operation.starts_with(start_of_name) ? entry.calls : 0;
  return calls;
}

}  // namespace

SCALAR_TEST_CASE("A block's product is right in every layout, for any number of columns", "[many]") {
  Random random(is_complex<TestType>);
  const Triplets stencil = random.stencil({9, 8, 7}, 27, Coefficients::general), mesh = random.mesh(700, 3);
  const Triplets uneven = random.by_rows(1501, 1300, [](Index i) { return i % 700 == 7 ? 1200 : i % 5 * 4; });
  for (const Index columns : {2, 7, 8, 19}) {
    for (const Format format : {Format::csr, Format::ell, Format::hyb, Format::dia, Format::bcsr})
      check_product(matrix_of<TestType>(stencil, format), stencil, columns);
    for (const Triplets* reference : {&stencil, &mesh, &uneven}) {
      auto a = matrix_of<TestType>(*reference);
      a.optimize();
      REQUIRE(a.prepare(0).together);
      check_product(a, *reference, columns);
    }
  }
}

TEST_CASE("Eight columns take one pass over the matrix, and a NaN stays in its own", "[many]") {
  const Triplets reference = Random().mesh(300, 3);
  const auto a = matrix_of<double>(reference);
  Numbers values = Random().numbers(8 * reference.cols);
  values[3 * reference.cols + 5] = not_a_number;
  const auto x = vector_of<double>(values, 8);
  LocalVector<double> y;
  CHECK(calls_of("product, ", [&] { a.apply(x, y); }) == 1);
  for (Index j = 0; j < 8; ++j) CHECK(std::isnan(y.column(j).norm()) == (j == 3));
}

SCALAR_TEST_CASE("A cycle on a bundle is the cycle on each of its columns", "[many]") {
  using T = TestType;
  const auto a = matrix_of<T>(diffusion({30, 27}));
  const auto x = vector_of<T>(Random(is_complex<T>).numbers(a.rows() * 7), 7);
  for (const Cycle cycle : all_cycles) {
    for (const int sweeps : {1, 2}) {
      const Amg<T> amg(a, {.cycle = cycle, .smoother = {.sweeps = sweeps}, .coarsest_rows = few_rows});
      LocalVector<T> alone, together = x.clone();
      amg.apply(x, alone);
      amg.prepare(0).together(products_of(T{1}, x, false, together));
      CHECK(relative_error(numbers_of(together), numbers_of(alone)) < 1e-4);
    }
  }
}

TEST_CASE("A cycle takes bundles through its private layouts", "[many]") {
  // A GPU builds those only for large levels.
  const Index edge = tested()->info().name == "gpu" ? 76 : 22;
  const auto a = matrix_of<double>(diffusion({edge, edge, edge}));
  const Amg<double> amg(a);
  const auto x = vector_of<double>(Random().numbers(a.rows() * 8), 8);
  LocalVector<double> alone, together = x.clone();
  amg.apply(x, alone);
  amg.prepare(0).together(products_of(1.0, x, false, together));
  CHECK(relative_error(numbers_of(together), numbers_of(alone)) < 1e-4);
}

SCALAR_TEST_CASE("Columns that iterate together are each solved, as soon as they are alone", "[many]") {
  using T = TestType;
  const Method method = GENERATE(Method::cg, Method::minres, Method::bicgstab, Method::fgmres);
  INFO(to_string(method));
  const Triplets reference = diffusion({24, 21});
  const auto a = matrix_of<T>(reference);
  const Numbers rhs = uneven_block(is_complex<T>, a.rows(), 11);
  const auto b = vector_of<T>(rhs, 11);
  const Amg<T> amg(a, {.coarsest_rows = few_rows});
  const KrylovSolver<T> solver(method, a, &amg, {.restart = 4});
  LocalVector<T> x;
  SolveResult result;
  const Count together = calls_of("product, ", [&] { result = solver.solve(b, x); });
  CHECK(result.converged());
  CHECK(std::ssize(result.history) == result.iterations + 1);
  check_columns(reference, rhs, x);

  int fewest = 1000, most = 0;
  const Count alone = calls_of("product, ", [&] {
    for (const Index j : {0, 1, 3, 4, 5, 6, 7, 8, 9, 10}) {
      LocalVector<T> one;
      const int iterations = solver.solve(b.column(j), one).iterations;
      fewest = std::min(fewest, iterations), most = std::max(most, iterations);
    }
  });
  CHECK(result.iterations >= fewest - 1);
  CHECK(result.iterations <= most + 1);
  CHECK(together < 0.7 * alone);
}

TEST_CASE("The automatic solve of a block handles guesses, penalties and a change of method", "[many]") {
  Triplets reference = diffusion({40, 40});
  SolveOptions options{.preconditioner = Preconditioner::amg};
  SECTION("penalty rows") {
    for (Entry& entry : reference.entries) entry.value += entry.row == entry.col && entry.row < 40 ? 1e30 : 0;
  }
  SECTION("Dirichlet rows") { reference = with_dirichlet_rows(reference, 40); }
  SECTION("indefinite, so that CG breaks down") { reference = laplacian({20, 20}, 1.5), options = {}; }
  SECTION("not symmetric") { reference = convection({40, 40}, 2); }
  SECTION("no preconditioner") {
    reference = coupled(diffusion({12, 12}), 4), options.preconditioner = Preconditioner::none;
  }
  const auto a = matrix_of<double>(reference);
  const Numbers rhs = multiply(reference, uneven_block(false, a.rows(), 6), 6).values;
  const auto b = vector_of<double>(rhs, 6);
  LocalVector<double> x;
  Solver<double> solver(a, options);
  CHECK(solver.solve(b, x).converged());
  check_columns(reference, rhs, x);

  const Numbers solved = numbers_of(x.column(0));
  for (const Index j : {1, 2, 3, 4, 5}) x.column(j).scale(1.01);
  CHECK(solver.solve(b, x).converged());
  check_columns(reference, rhs, x);
  CHECK(numbers_of(x.column(0)) == solved);
}

TEST_CASE("Columns that iterate together obey the limit and the monitor", "[many]") {
  const Triplets reference = diffusion({30, 30});
  const auto a = matrix_of<double>(reference);
  const auto b = vector_of<double>(Random().numbers(a.rows() * 5), 5);
  const Amg<double> amg(a, {.coarsest_rows = few_rows});
  const bool cancels = GENERATE(false, true);
  IterationOptions options{.max_iterations = cancels ? 100 : 3};
  if (cancels) options.monitor = [](int iteration, double) { return iteration < 3; };
  LocalVector<double> x;
  const SolveResult result = Cg<double>(a, amg, options).solve(b, x);
  CHECK(result.status == (cancels ? Status::cancelled : Status::iteration_limit));
  CHECK(result.iterations == 3);
  for (Index j = 0; j < 5; ++j) {
    LocalVector<double> alone;
    CHECK(Cg<double>(a, amg, {.max_iterations = 3}).solve(b.column(j), alone).iterations == 3);
    CHECK(relative_error(numbers_of(x.column(j)), numbers_of(alone)) < 1e-4);
  }
}

TEST_CASE("A block is solved column by column if memory runs out for iterating together", "[many]") {
  const auto device = std::make_shared<EmulatedDevice>();
  const Triplets reference = diffusion({12, 12});
  const auto a = matrix_of<double>(reference, device);
  const Numbers rhs = Random().numbers(a.rows() * 4);
  const auto b = vector_of<double>(rhs, 4, device);
  const Cg<double> cg(a, Amg<double>(a, {.coarsest_rows = few_rows}));
  LocalVector<double> first;
  REQUIRE(cg.solve(b.column(0), first).converged());
  for (const int successes : {0, 9, 27}) {
    auto x = LocalVector<double>::zeros(a.rows(), 4, device);
    device->fail_allocation_after(successes);
    CHECK(cg.solve(b, x).converged());
    check_columns(reference, rhs, x);
  }
}

}  // namespace krylith::testing
