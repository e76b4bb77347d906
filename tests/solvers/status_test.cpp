// When a solve stops, and what it then says.
#include <sstream>

#include "system.hpp"

namespace krylith::testing {
namespace {

Method each_method() { return GENERATE(from_range(all_methods)); }

/// Checks that a solve that failed still reports the true residual of a finite x.
void check_failure(const System<double>& system, const KrylovSolver<double>& solver, Status status) {
  LocalVector<double> x;
  const SolveResult result = solver.solve(system.b, x);
  INFO(result);
  CHECK(result.status == status);
  const double actual = residuals(system.reference, system.rhs, numbers_of(x)).plain;
  CHECK(std::abs(result.relative_residual - actual) <= 1e-6 * actual + 1e-15);
}

}  // namespace

TEST_CASE("A guess that is not finite is refused, even where the matrix has no column", "[solvers]") {
  const auto a = matrix_of<double>(Triplets{2, 2, {{0, 0, 1}}});
  auto x = vector_of<double>({0, not_a_number});
  const auto attempt = [&] { static_cast<void>(solve(a, vector_of<double>({1, 0}), x)); };
  CHECK_THAT(error_of(attempt), ContainsSubstring("finite"));
}

TEST_CASE("A zero right-hand side gives exactly zero, whatever the guess", "[solvers]") {
  const System<double> system(Method::cg);
  for (const Method method : all_methods) {
    LocalVector<double> zero(system.a.rows(), 0.0, tested()), x(system.a.rows(), 1.0, tested());
    const SolveResult result = KrylovSolver<double>(method, system.a, nullptr).solve(zero, x);
    CHECK((result.converged() && result.iterations == 0 && result.relative_residual == 0 && x.norm() == 0));
  }
}

SCALAR_TEST_CASE("Systems with no unknown and with one are solved", "[solvers]") {
  for (const Triplets& reference : {Triplets{}, Triplets{1, 1, {{0, 0, -3}}}}) {
    const System<TestType> system(reference);
    const Jacobi jacobi(system.a);
    for (const Method method : all_methods) {
      CHECK(system.check({method, system.a, nullptr}) == reference.rows);
      CHECK(system.check({method, system.a, &jacobi}) == reference.rows);
    }
  }
}

TEST_CASE("A solve stops as soon as the relative or the absolute tolerance is met", "[solvers]") {
  const Method method = each_method();
  const System<double> system(method);
  for (const double tolerance : {1e-2, 1e-7, 1e-13}) {
    const IterationOptions relative{.relative_tolerance = tolerance, .weighted_test = false};
    const IterationOptions absolute{.relative_tolerance = 0,
                                    .absolute_tolerance = tolerance * norm(system.rhs)};
    for (const IterationOptions& options : {relative, absolute}) {
      LocalVector<double> x;
      const SolveResult result = KrylovSolver<double>(method, system.a, nullptr, options).solve(system.b, x);
      INFO(result);
      const double actual = residuals(system.reference, system.rhs, numbers_of(x)).plain;
      CHECK((result.converged() && actual <= 1.01 * tolerance && actual > tolerance / 100));
    }
  }
}

TEST_CASE("The monitor and the history see each iteration's residual", "[solvers]") {
  const Method method = each_method();
  const System<double> system(laplacian({40, 37}));
  KrylovSolver<double> solver(method, system.a, nullptr);
  LocalVector<double> x;
  const SolveResult unwatched = solver.solve(system.b, x);
  REQUIRE(std::ssize(unwatched.history) == unwatched.iterations + 1);
  CHECK(std::abs(unwatched.history.front() - 1) < 1e-14);
  CHECK(std::abs(unwatched.history.back() / unwatched.relative_residual - 1) < 1e-3);
  CHECK_THAT((std::ostringstream() << unwatched).str(), ContainsSubstring("converged"));

  for (const int interval : {1, 7, 70}) {
    CAPTURE(method, interval);
    std::vector<int> seen;
    solver.options().monitor_interval = interval;
    solver.options().monitor = [&](int iteration, double residual) {
      seen.push_back(iteration);
      CHECK(residual == unwatched.history.at(iteration));
      return true;
    };
    x.fill(0);
    CHECK((solver.solve(system.b, x).history == unwatched.history));
    std::erase_if(seen, [&](int iteration) { return iteration == 0 || iteration == unwatched.iterations; });
    std::vector<int> expected;
    for (int i = interval; i < unwatched.iterations; i += interval) expected.push_back(i);
    CHECK(seen == expected);
  }
}

TEST_CASE("Cancelling gives the same iterate as an iteration limit", "[solvers]") {
  const Method method = each_method();
  System<double> system(laplacian({40, 37}));
  system.a.convert_to(Format::csr);  // Or else the limit decides the layout, and with it the rounding.
  for (const int limit : {1, 5, 33}) {
    const KrylovSolver<double> limited(method, system.a, nullptr, {.max_iterations = limit});
    const KrylovSolver<double> watched(method, system.a, nullptr,
                                       {.monitor = [=](int i, double) { return i < limit; }});
    check_failure(system, limited, Status::iteration_limit);
    check_failure(system, watched, Status::cancelled);
    LocalVector<double> x, y;
    CHECK(limited.solve(system.b, x).iterations == limit);
    CHECK(watched.solve(system.b, y).iterations == limit);
    CHECK((x.norm() > 0 && numbers_of(x) == numbers_of(y)));
  }
  check_failure(system, {method, system.a, nullptr, {.max_iterations = 0}}, Status::iteration_limit);
}

TEST_CASE("CG reports breakdown on an indefinite matrix, and BiCGStab on a skew one", "[solvers]") {
  const System<double> indefinite(laplacian({12, 11}, 3.3)), skew(Triplets{2, 2, {{0, 1, 1}, {1, 0, -1}}});
  check_failure(indefinite, Cg(indefinite.a), Status::breakdown);
  check_failure(skew, Bicgstab(skew.a), Status::breakdown);
}

TEST_CASE("Restarted GMRES reports stagnation on a cyclic shift", "[solvers]") {
  Triplets shift{50, 50};
  for (Index i = 0; i < 50; ++i) shift.entries.push_back({(i + 1) % 50, i, 1});
  System<double> system(shift);
  system.rhs.assign(50, 0), system.rhs[0] = 1;
  system.b = vector_of<double>(system.rhs);
  check_failure(system, Gmres(system.a, {.restart = 10}), Status::stagnation);
  CHECK(system.check(Gmres(system.a, {.restart = 50})) == 50);
}

TEMPLATE_TEST_CASE("A tolerance below rounding ends early with the backward error", "[solvers]", float,
                   double) {
  const System<TestType> system(laplacian({12, 11}));
  LocalVector<TestType> x;
  const SolveResult result =
      KrylovSolver<TestType>(each_method(), system.a, nullptr, {.relative_tolerance = 1e-20})
          .solve(system.b, x);
  INFO(result);
  CHECK(result.status == Status::rounding_limit);
  CHECK(result.iterations < 1000);
  CHECK((result.backward_error > 0 && result.backward_error < 16 * epsilon<TestType>));
  CHECK(residuals(system.reference, system.rhs, numbers_of(x)).plain < 100 * epsilon<TestType>);
}

TEST_CASE("A NaN that arises during a solve is reported, and x stays finite", "[solvers]") {
  const Method method = each_method();
  const System<double> system(method);
  int calls = 0;
  const auto failing = [&](const auto& x, auto& y) { ++calls < 4 ? y.copy_from(x) : y.fill(not_a_number); };
  const FunctionOperator<double> m(system.a.rows(), system.a.cols(), failing, {.backend = tested()});
  check_failure(system, {method, system.a, &m}, Status::not_finite);
}

TEST_CASE("Penalty rows do not hide the error in the others", "[solvers]") {
  const Method method = each_method();
  Triplets reference = laplacian({12, 11});
  for (auto& [i, j, value] : reference.entries) value = i == j && i < 12 ? 1e30 : value;
  System<double> system(reference);
  const Numbers truth = Random().numbers(reference.rows);
  system.rhs = multiply(reference, truth).values;
  system.b = vector_of<double>(system.rhs);
  const Jacobi jacobi(system.a);
  const auto product = [&](const auto& x, auto& y) { system.a.apply(x, y); };
  const FunctionOperator<double> function(reference.rows, reference.rows, product,
                                          {.backend = tested(), .row_weights = system.a.row_weights()});
  const auto error_with = [&](const Operator<double>& a, bool weighted) {
    LocalVector<double> x;
    const SolveResult result =
        KrylovSolver(method, a, &jacobi, {.weighted_test = weighted}).solve(system.b, x);
    INFO(result);
    CHECK(result.converged());
    return relative_error(numbers_of(x), truth);
  };
  CHECK(error_with(system.a, true) < 1e-6);
  CHECK(error_with(function, true) < 1e-6);
  CHECK(error_with(system.a, false) > 1e-2);
}

TEST_CASE("Scaling a system by 1e200 either way changes nothing", "[solvers]") {
  const Method method = each_method();
  const bool preconditioned = GENERATE(false, true);
  const auto iterations = [&](double a_factor, double b_factor) {
    CAPTURE(method, preconditioned, a_factor, b_factor);
    System<double> system(method);
    system.a.scale(a_factor), system.reference = scaled(system.reference, a_factor);
    system.b.scale(b_factor), system.rhs = scaled(system.rhs, b_factor);
    const Jacobi jacobi(system.a);
    return system.check({method, system.a, preconditioned ? &jacobi : nullptr});
  };
  const int unscaled = iterations(1, 1);
  for (const double factor : {1e200, 1e-200}) {
    CHECK(std::abs(iterations(factor, factor) - unscaled) <= unscaled / 4);
    CHECK(std::abs(iterations(1, factor) - unscaled) <= unscaled / 4);
  }
}

TEST_CASE("A solve refuses bad operands and options, and leaves x as it was", "[solvers]") {
  const auto a = matrix_of<double>(laplacian({2, 1}));
  const auto b = vector_of<double>({1, 2});
  auto x = vector_of<double>({3, 4}), bad = vector_of<double>({0, infinity});
  CHECK_THAT(error_of([&] { (void)solve(LocalMatrix<double>(2, 3, tested()), b, x); }),
             ContainsSubstring("square"));
  CHECK_THAT(error_of([&] { (void)solve(a, bad, x); }), ContainsSubstring("finite"));
  CHECK_THAT(error_of([&] { (void)solve(a, b, bad); }), ContainsSubstring("finite"));
  CHECK_THROWS_AS(solve(matrix_of<double>({2, 2, {{0, 0, 1}, {1, 1, not_a_number}}}), b, x), InvalidArgument);
  CHECK_THROWS_AS(solve(a, vector_of<double>({1, 2, 3}), x), InvalidArgument);
  CHECK_THROWS_AS(solve(a, x, x), InvalidArgument);
  CHECK_THROWS_AS(Cg(a, Jacobi(matrix_of<double>(laplacian({3, 1})))).solve(b, x), InvalidArgument);
  const IterationOptions refused[] = {{.relative_tolerance = -1},
                                      {.relative_tolerance = not_a_number},
                                      {.absolute_tolerance = -1},
                                      {.max_iterations = -1},
                                      {.restart = 0},
                                      {.monitor_interval = 0}};
  for (const IterationOptions& options : refused)
    CHECK_THROWS_AS(Gmres(a, options).solve(b, x), InvalidArgument);
  CHECK(numbers_of(x) == Numbers{3, 4});
}

}  // namespace krylith::testing
