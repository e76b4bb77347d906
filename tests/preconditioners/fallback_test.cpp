// What defines MINRES and each preconditioner that the automatic solve falls back on.
#include "square.hpp"

namespace krylith::testing {

SCALAR_TEST_CASE("MINRES solves an indefinite system, with a residual that never rises", "[automatic]") {
  const System<TestType> system(
      constrained(Random(is_complex<TestType>).solvable({8, 7}, Coefficients::hermitian), 0.1));
  LocalVector<TestType> x;
  const SolveResult result =
      Minres(system.a, {.relative_tolerance = 1e-4, .weighted_test = false}).solve(system.b, x);
  CHECK(result.converged());
  CHECK(std::ranges::adjacent_find(result.history, [](double a, double b) { return b > 1.01 * a; }) ==
        result.history.end());
  CHECK(std::abs(result.history.back() / result.relative_residual - 1) < 0.2);
  CHECK(system.check(Minres(system.a, Jacobi(system.a))) > 0);
}

TEST_CASE("MINRES takes a negative definite preconditioner, and reports an indefinite one", "[automatic]") {
  const System<double> negative(scaled(diffusion({20, 19}), -1)), saddle(constrained(diffusion({8, 7}), 0.1));
  CHECK(negative.check(Minres(negative.a, Amg(negative.a, {.coarsest_rows = 10}))) < 20);
  LocalVector<double> x;
  CHECK(Minres(saddle.a, saddle.a).solve(saddle.b, x).status == Status::breakdown);
}

SCALAR_TEST_CASE("ILU(0) is exact where nothing fills in, and keeps symmetry", "[automatic]") {
  const Triplets line = general<TestType>({300, 1});
  CHECK(inversion_error(line, Ilu(matrix_of<TestType>(line))) < 100 * epsilon<TestType>);
  const System<TestType> system(diffusion({20, 19}));
  CHECK(inversion_error(system.reference, Ilu(system.a)) > 0.01);
  CHECK(2 * system.check(Cg(system.a, Ilu(system.a))) < system.check(Cg(system.a)));
}

SCALAR_TEST_CASE("ILUT that drops nothing, and the direct solver, invert a matrix with no diagonal",
                 "[automatic]") {
  const Triplets reference = rotated(general<TestType>({17, 13}), 40);
  const auto a = matrix_of<TestType>(reference);
  REQUIRE(a.analysis().zero_diagonals == a.rows());
  for (const bool reorder : {false, true})
    CHECK(inversion_error(reference, Ilut(a, {0, 100, reorder})) < 1000 * epsilon<TestType>);
  CHECK(inversion_error(reference, Direct(a)) < 1000 * epsilon<TestType>);
  CHECK(inversion_error(reference, Ilut(a, {0, 1})) > 1e-3);
}

TEST_CASE("Triangular solves take wide and narrow levels alike", "[automatic]") {
  Triplets reference = general<double>({40, 1});
  for (int doubling = 0; doubling < 4; ++doubling) reference = side_by_side(reference, reference);
  Triplets pairs{6000, 6000};
  for (Index i = 0; i < pairs.rows; ++i)
    pairs.entries.insert(pairs.entries.end(), {{i, i, 3}, {i, i ^ 1, i % 3}});
  reference = side_by_side(reference, pairs);
  CHECK(inversion_error(reference, Ilu(matrix_of<double>(reference))) < 1e-13);
}

TEST_CASE("The factorisations do not mind how rows and columns are scaled", "[automatic]") {
  const Triplets plain = convection({15, 14}, 5);
  Numbers left(plain.rows), right(plain.rows, 1);
  for (Index i = 0; i < plain.rows; ++i) left[i] = std::pow(10.0, i * 37 % 201 - 100);
  const Triplets reference = scaled(plain, left, right);
  const auto a = matrix_of<double>(reference);
  CHECK(inversion_error(reference, Direct(a)) < 1e-10);
  CHECK(inversion_error(reference, Ilut(a, {0, 100})) < 1e-8);
}

TEST_CASE("The direct solver refuses factors that would not fit, and solves a singular system",
          "[automatic]") {
  const System<double> system(diffusion({20, 19}));
  CHECK_THAT(error_of<OutOfMemory>([&] { Direct(system.a, {.max_bytes = 1e4}).prepare(1); }),
             ContainsSubstring("bytes"));
  const Triplets singular = side_by_side(diffusion({9, 8}, Boundary::neumann), {3, 3, {{0, 1, 2}}});
  const Numbers b = multiply(singular, Random().numbers(singular.rows)).values;
  LocalVector<double> x;
  check_solved(
      solve(matrix_of<double>(singular), vector_of<double>(b), x, {.preconditioner = Preconditioner::direct}),
      singular, b, x);
}

// With an exact complement, the preconditioned matrix has a minimal polynomial of degree 2 or 3.
SCALAR_TEST_CASE("With a diagonal first block, the Schur preconditioner ends in two or three steps",
                 "[automatic]") {
  Triplets diagonal{60, 60};
  for (Index i = 0; i < diagonal.rows; ++i) diagonal.entries.push_back({i, i, 1 + i % 7});
  const System<TestType> system(constrained(diagonal));
  const auto exact = [](const auto& block) { return std::make_shared<Direct<TestType>>(block); };
  CHECK(system.check(Gmres(system.a, Schur<TestType>(system.a, SchurForm::triangular, exact, exact))) == 2);
  CHECK(system.check(Minres(system.a, Schur<TestType>(system.a, SchurForm::diagonal, exact, exact))) == 3);
}

TEST_CASE("An unknown that is in every constraint does not make the Schur complement dense", "[automatic]") {
  Triplets a = constrained(chain(4000));
  for (Index k = 5; k < a.rows; k += 3) a.entries.insert(a.entries.end(), {{k, 0, 0.01}, {0, k, 0.01}});
  const auto matrix = matrix_of<double>(a);
  Count entries = 0;
  const auto count = [&](const auto& block) {
    return entries = block.nonzeros(), std::make_shared<Jacobi<double>>(block);
  };
  Schur<double>(matrix, SchurForm::triangular, nullptr, count).prepare(1);
  CHECK(entries == 2000);
}

SCALAR_TEST_CASE("A polynomial does the work of many Jacobi iterations", "[automatic]") {
  const System<TestType> symmetric(diffusion({30, 29})), flow(convection({30, 29}, 1));
  CHECK(6 * symmetric.check(Cg(symmetric.a, Chebyshev(symmetric.a))) < symmetric.check(Cg(symmetric.a)));
  CHECK(4 * flow.check(Bicgstab(flow.a, Neumann(flow.a))) < flow.check(Bicgstab(flow.a)));
}

TEST_CASE("Scaling the rows makes the method blind to their sizes", "[automatic]") {
  const Triplets plain = convection({15, 14}, 1);
  Numbers left(plain.rows);
  for (Index i = 0; i < plain.rows; ++i) left[i] = std::ldexp(1.0, i * 37 % 41);
  const System<double> even(plain);
  System<double> uneven(scaled(plain, left, Numbers(plain.rows, 1)));
  for (Index i = 0; i < plain.rows; ++i) uneven.rhs[i] *= left[i];
  uneven.b = vector_of<double>(uneven.rhs);
  const IterationOptions options{.scale_rows = true};
  CHECK(std::abs(uneven.check(Gmres(uneven.a, options)) - even.check(Gmres(even.a))) <= 5);
  CHECK(std::abs(uneven.check(Gmres(uneven.a, Jacobi(uneven.a), options)) - even.check(Gmres(even.a))) <= 5);
  CHECK(std::abs(uneven.check(Gmres(uneven.a, Ilu(uneven.a), options)) -
                 even.check(Gmres(even.a, Ilu(even.a)))) <= 2);
}

TEST_CASE("Options nest solvers in preconditioners and smoothers", "[automatic]") {
  using enum Preconditioner;
  const SolveOptions few_steps{Method::cg, jacobi, {.max_iterations = 8}};
  const auto method_of = [](const Triplets& a, const SolveOptions& options) {
    const System<double> system(a);
    LocalVector<double> x;
    const SolveResult result = solve(system.a, system.b, x, options);
    check_solved(result, a, system.rhs, x);
    return std::pair(result.method, result.iterations);
  };
  const Triplets a = diffusion({14, 13});
  CHECK(method_of(a, {.preconditioner = inner, .inner = few_steps}).first == "gmres + (cg + jacobi)");
  CHECK(method_of(a, {.preconditioner = amg,
                      .amg = {.coarsest_rows = 10},
                      .smoother = SolveOptions{.preconditioner = direct}})
            .second == 1);
  CHECK(method_of(constrained(a), {.preconditioner = schur, .schur = {.primary = few_steps}}).first ==
        "gmres + schur");
  CHECK_THAT(error_of([&] { method_of(a, {.preconditioner = inner}); }), ContainsSubstring("inner"));
}

}  // namespace krylith::testing
