// Systems that the Krylov methods must solve, and the ways to compose them.
#include <algorithm>

#include "system.hpp"

namespace krylith::testing {

SCALAR_TEST_CASE("Each method converges, and sooner with Jacobi", "[solvers]") {
  for (const Method method : all_methods) {
    const System<TestType> system(method);
    const Jacobi jacobi(system.a);
    CAPTURE(method);
    CHECK(system.check({method, system.a, &jacobi}) < system.check({method, system.a, nullptr}));
  }
}

SCALAR_TEST_CASE("Each method converges on a large system", "[large]") {
  for (const Method method : {Method::cg, Method::bicgstab, Method::gmres}) {
    const System<TestType> system(method, {401, 377});
    const Jacobi jacobi(system.a);
    CHECK(system.check({method, system.a, &jacobi}) < 30);
  }
}

TEST_CASE("Each method ends within as many steps as there are distinct eigenvalues", "[solvers]") {
  Triplets diagonal{100, 100};
  for (Index i = 0; i < 100; ++i) diagonal.entries.push_back({i, i, 1.0 + i % 5});
  const System<ComplexDouble> system(diagonal);
  for (const Method method : all_methods) CHECK(system.check({method, system.a, nullptr}) == 5);
}

TEST_CASE("Solvers work on every format, and keep one that was asked for", "[solvers]") {
  System<double> system(Method::cg);
  for (const Format format : all_formats) {
    system.a.convert_to(format);
    const Jacobi jacobi(system.a);
    for (const Method method : all_methods) system.check({method, system.a, &jacobi});
    CHECK(system.a.layout() == to_string(format));
  }
}

TEST_CASE("GMRES converges with any restart length, and sooner with a longer one", "[solvers]") {
  const System<double> system(laplacian({12, 11}));
  int previous = std::numeric_limits<int>::max();
  for (const int restart : {1, 7, 200}) {
    const int iterations = system.check(Gmres(system.a, {.restart = restart}));
    CHECK(iterations < previous);
    previous = iterations;
  }
}

TEST_CASE("Functions serve as the matrix and as the preconditioner", "[solvers]") {
  for (const Method method : all_methods) {
    const System<double> system(method);
    const Jacobi jacobi(system.a);
    const auto a = as_function(system.a), m = as_function(jacobi);
    const IterationOptions options{.weighted_test = false};
    LocalVector<double> x, stored_x;
    const SolveResult result = KrylovSolver(method, a, &m, options).solve(system.b, x);
    const SolveResult stored = KrylovSolver(method, system.a, &jacobi, options).solve(system.b, stored_x);
    CHECK(result.converged());
    CHECK(residuals(system.reference, system.rhs, numbers_of(x)).plain <= 1e-8);
    CHECK(std::abs(result.iterations - stored.iterations) <= 1);
  }
}

TEST_CASE("An exception from a function passes through, and the solver stays usable", "[solvers]") {
  for (const Method method : all_methods) {
    const System<double> system(method);
    int calls = 0;
    const auto identity = [&](const auto& x, auto& y) {
      if (++calls == 4) throw std::range_error("mine");
      y.copy_from(x);
    };
    const FunctionOperator<double> m(system.a.rows(), system.a.cols(), identity, {.backend = tested()});
    const KrylovSolver solver(method, system.a, &m);
    CHECK_THROWS_AS(system.check(solver), std::range_error);
    system.check(solver);
  }
}

TEMPLATE_TEST_CASE("A solver serves as the preconditioner of another", "[solvers]", double, ComplexFloat) {
  const System<TestType> system(Method::gmres);
  const Bicgstab inner(system.a, Jacobi(system.a), {.relative_tolerance = 1e-2});
  CHECK(system.check(Fgmres(system.a, inner)) <= 5);
  CHECK(system.check(Gmres(system.a, inner)) <= 5);
}

TEST_CASE("A preconditioner may come from another matrix", "[solvers]") {
  const System<double> system(laplacian({20, 20}));
  const auto nearby = matrix_of<double>(laplacian({20, 20}, -0.02));
  const Cg inverse(nearby, {.relative_tolerance = 1e-12});
  CHECK(system.check(Cg(system.a, inverse)) <= 10);
  system.check(Cg(system.a, Jacobi(nearby)));
}

TEST_CASE("Jacobi divides by the diagonal, or by the largest entry where that is zero", "[solvers]") {
  const auto a = matrix_of<double>({3, 3, {{0, 0, -2}, {0, 1, 9}, {1, 0, 4}, {1, 2, -8}, {2, 2, 0.5}}});
  const Jacobi jacobi(a);
  LocalVector<double> y;
  jacobi.apply(vector_of<double>({1, 1, 1, 2, 2, 2}, 2), y);
  CHECK(numbers_of(y) == Numbers{-0.5, 0.125, 2, -1, 0.25, 4});
  CHECK(!jacobi.has_one_sign());
  CHECK(Jacobi(matrix_of<double>(scaled(laplacian({3, 3}), -1))).has_one_sign());
  CHECK_THROWS_AS(Jacobi(LocalMatrix<double>(2, 3, tested())), InvalidArgument);
}

TEST_CASE("A good guess saves iterations, and an exact one is left alone", "[solvers]") {
  for (const Method method : all_methods) {
    const System<double> system(method);
    KrylovSolver<double> solver(method, system.a, nullptr, {.relative_tolerance = 1e-5});
    LocalVector<double> x;
    REQUIRE(solver.solve(system.b, x).converged());
    solver.options().relative_tolerance = 1e-8;
    const SolveResult resumed = solver.solve(system.b, x);
    check_solved(resumed, system.reference, system.rhs, x);
    CHECK(resumed.iterations < system.check(solver));
    const Numbers solution = numbers_of(x);
    const SolveResult repeated = solver.solve(system.b, x);
    CHECK((repeated.converged() && repeated.iterations == 0));
    CHECK(numbers_of(x) == solution);
  }
}

TEST_CASE("A block of right-hand sides is solved column by column", "[solvers]") {
  const System<double> system(Method::cg);
  Numbers block = Random().numbers(3 * system.rhs.size());
  std::fill_n(block.begin() + system.a.rows(), system.a.rows(), 0);
  const auto b = vector_of<double>(block, 3);
  for (const Method method : all_methods) {
    LocalVector<double> x;
    CHECK(KrylovSolver<double>(method, system.a, nullptr).solve(b, x).converged());
    REQUIRE(x.columns() == 3);
    for (Index j = 0; j < 3; ++j) {
      CHECK(residuals(system.reference, numbers_of(b.column(j)), numbers_of(x.column(j))).plain <= 1e-8);
    }
  }
}

TEST_CASE("A solver follows the edits, conversions and moves of its matrix, and outlives it", "[solvers]") {
  for (const Method method : all_methods) {
    System<double> system(method, {70, 60});
    const Jacobi jacobi(system.a);
    const KrylovSolver solver(method, system.a, &jacobi);
    const int iterations = system.check(solver);
    const auto still_solves = [&] { return std::abs(system.check(solver) - iterations) <= 1; };

    system.a.scale(-4);
    system.reference = scaled(system.reference, -4);
    CHECK(still_solves());
    system.a.convert_to(Format::ell);
    CHECK(still_solves());
    for (const BackendPtr& target : {make_backend("emulated"), host_backend(), tested()}) {
      system.a.move_to_async(target);
      system.b.move_to(target);
      CHECK(still_solves());
    }
    LocalMatrix<double> moved = std::move(system.a);
    moved.scale(0.5);
    system.reference = scaled(system.reference, 0.5);
    CHECK(still_solves());
    moved = LocalMatrix<double>();
    CHECK(still_solves());
  }
}

TEST_CASE("Values changed behind a solver's back never give a false success", "[solvers]") {
  for (const Method method : all_methods) {
    System<double> system(method, {150, 140});
    const Csr<double> mine = csr_of<double>(system.reference);
    LocalMatrix<double> a(mine.map<double>([](const auto& array) {
      return std::decay_t<decltype(array)>::view(array.data(), array.size(), tested());
    }));
    a.optimize();
    REQUIRE(a.layout() != "csr");
    const Jacobi jacobi(a);
    const KrylovSolver solver(method, a, &jacobi, {.max_iterations = 100});
    system.check(solver);

    LocalVector<double>(mine.values).scale(3);
    system.reference = scaled(system.reference, 3);
    LocalVector<double> x;
    const SolveResult stale = solver.solve(system.b, x);
    CHECK(stale.converged() == (residuals(system.reference, system.rhs, numbers_of(x)).plain <= 1e-8));
    a.values_changed();
    system.check(solver);
  }
}

TEST_CASE("A solve repeats bit for bit, whatever the number of threads", "[large]") {
  const RestoreBackend restore;
  Random random;
  Triplets irregular =
      random.by_rows(60'001, 60'001, [&](Index i) { return i % 20'000 == 9 ? 9000 : random.below(9); });
  for (Index i = 0; i < irregular.rows; ++i) irregular.entries.push_back({i, i, 10});
  for (const Triplets& reference : {laplacian({401, 377}), irregular}) {
    for (const Method method : {Method::cg, Method::bicgstab, Method::gmres}) {
      std::vector<double> first;
      for (const int threads : {1, 2, 7}) {
        CAPTURE(reference.rows, method, threads);
        set_backend("host", {.threads = threads});
        const System<double> system(reference);
        LocalVector<double> x;
        const SolveResult result =
            solve(system.a, system.b, x, {.solver = method, .iteration = {.max_iterations = 12}});
        std::vector<double> outcome = x.to_vector();
        outcome.insert(outcome.end(), result.history.begin(), result.history.end());
        if (threads == 1) first = outcome;
        CHECK((result.iterations > 0 && outcome == first));
      }
    }
  }
}

}  // namespace krylith::testing
