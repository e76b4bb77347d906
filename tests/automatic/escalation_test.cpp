// What solve() picks, and what it does when that fails.
#include "../solvers/system.hpp"
#include "../support/models.hpp"
#include "krylith/solvers/automatic/plan.hpp"

namespace krylith::testing {
namespace {

const SolveOptions iterative{.direct = {.allowed = false}};

/// For a right-hand side in the matrix's range.
template <class T = double>
SolveResult solved(const Triplets& a, const SolveOptions& options = iterative) {
  const Numbers b = multiply(a, Random(is_complex<T>).numbers(a.rows)).values;
  LocalVector<T> x;
  SolveResult result = solve(matrix_of<T>(a), vector_of<T>(b), x, options);
  check_solved(result, a, b, x);
  return result;
}

SolveResult attempted(const Triplets& a, const Numbers& b, const SolveOptions& options = iterative) {
  LocalVector<double> x;
  SolveResult result = solve(matrix_of<double>(a), vector_of<double>(b), x, options);
  CHECK(std::isfinite(x.norm()));
  return result;
}

Numbers uneven(Index n, double decades) {
  Numbers factors(n);
  for (Index i = 0; i < n; ++i) factors[i] = std::pow(10.0, decades * (i * 37 % 101) / 100);
  return factors;
}

}  // namespace

SCALAR_TEST_CASE("The first choice suits the matrix", "[automatic]") {
  Random random(is_complex<TestType>);
  CHECK(solved<TestType>(random.solvable({17, 13}, Coefficients::hermitian)).method == "cg + jacobi");
  CHECK(solved<TestType>(random.solvable({17, 13}, Coefficients::general)).method == "bicgstab + jacobi");
  CHECK(solved<TestType>(chain(3000)).method == "cg + amg");
  CHECK(solved<TestType>(constrained(diffusion({16, 15}))).method == "gmres + schur");
  CHECK(solved<TestType>(rotated(diffusion({16, 15}), 50)).method == "gmres + ilut");
}

TEST_CASE("Dirichlet and penalty rows keep CG, and get their values exactly", "[automatic]") {
  const Triplets plain = diffusion({20, 19});
  Triplets penalty = plain;
  for (auto& [i, j, value] : penalty.entries) value = i == j && i < 20 ? 1e60 : value;
  for (const Triplets& a :
       {with_dirichlet_rows(plain, 20), with_dirichlet_rows(scaled(plain, -1e6), 20), penalty}) {
    for (const Preconditioner preconditioner : {Preconditioner::automatic, Preconditioner::amg}) {
      const Numbers truth = Random().numbers(a.rows);
      LocalVector<double> x;
      const SolveResult result = solve(matrix_of<double>(a), vector_of<double>(multiply(a, truth).values), x,
                                       {.preconditioner = preconditioner, .amg = {.coarsest_rows = 10}});
      INFO(result);
      CHECK((result.converged() && result.attempts.size() == 1 && result.chosen->solver == Method::cg));
      CHECK(relative_error(numbers_of(x), truth) < 1e-6);
      CHECK(std::abs(numbers_of(x)[7] - truth[7]) < 1e-15);
    }
  }
}

TEST_CASE("A method that breaks down or crawls is left early, and the next goes on", "[automatic]") {
  // Numbered at random, a long thin mesh looks like a graph on which Jacobi is enough.
  Triplets shuffled = chain(4001);
  for (auto& [i, j, value] : shuffled.entries) i = i * 1237 % 4001, j = j * 1237 % 4001;
  for (const Triplets& a : {shuffled, laplacian({20, 19}, 1.7)}) {
    int calls = 0;
    const SolveResult result = attempted(
        a, Random().numbers(a.rows), {.iteration = {.monitor = [&](int i, double) { return i == ++calls; }}});
    INFO(result);
    REQUIRE((result.converged() && result.attempts.size() > 1));
    CHECK(result.attempts[0].iterations <= 130);
    CHECK(result.attempts.back().outcome == "converged");
    CHECK((calls == result.iterations && std::ssize(result.history) == result.iterations + 1));
    CHECK(attempted(a, Random().numbers(a.rows), *result.chosen).method == result.attempts.back().method);
  }
}

TEST_CASE("The direct solver comes last, and only if it is allowed and fits", "[automatic]") {
  const Triplets a = Random().by_rows(400, 400, [](Index) { return 12; });
  const Numbers b = Random().numbers(a.rows);
  SolveOptions options{.iteration = {.max_iterations = 1000}, .ilut = {.max_fill = 1}};
  CHECK(solved(a, options).attempts.back().method == "gmres + direct");
  options.direct.max_bytes = 1000;
  const SolveResult cramped = attempted(a, b, options);
  CHECK(!cramped.converged());
  CHECK(std::ranges::any_of(cramped.attempts,
                            [](const Attempt& t) { return t.outcome.find("bytes") != std::string::npos; }));
  options.direct = {.allowed = false};
  CHECK_THAT(attempted(a, b, options).method, !ContainsSubstring("direct"));
}

TEST_CASE("A singular system is solved if it can be, and else said to have no solution", "[automatic]") {
  const Triplets floating = diffusion({24, 23}, Boundary::neumann);
  const Numbers ones(floating.rows, 1), factors = uneven(floating.rows, 2);
  Triplets repeated_row = convection({12, 11}, 2);
  std::erase_if(repeated_row.entries, [](const Entry& entry) { return entry.row == 5; });
  for (const Entry& entry : convection({12, 11}, 2).entries) {
    if (entry.row == 70) repeated_row.entries.push_back({5, entry.col, entry.value});
  }
  const std::vector<Triplets> matrices = {floating,
                                          side_by_side(diffusion({15, 14}), floating),
                                          scaled(floating, factors, factors),
                                          scaled(floating, factors, ones),
                                          side_by_side(floating, {1, 1}),
                                          repeated_row};
  for (const Triplets& a : matrices) {
    CAPTURE(&a - matrices.data());
    CHECK(solved(a).converged());
    const SolveResult result = attempted(a, Random(false, 9).numbers(a.rows));
    INFO(result);
    CHECK(result.status == Status::no_solution);
    CHECK(result.iterations < 1500);
  }
}

TEST_CASE("A nearly singular system is not said to have no solution", "[automatic]") {
  Triplets a = diffusion({24, 23}, Boundary::neumann);
  for (auto& [i, j, value] : a.entries) value += i == j ? 1e-11 : 0;
  const SolveResult result = attempted(a, Numbers(a.rows, 1));
  INFO(result);
  CHECK(result.status == Status::rounding_limit);
}

TEST_CASE("A consistent system that is too ill-conditioned for its tolerance still has a solution",
          "[automatic]") {
  const Triplets a = diffusion({500, 1}, Boundary::neumann);
  Numbers b(a.rows, 1);
  std::fill_n(b.begin(), a.rows / 2, -1);
  LocalVector<float> x;
  const SolveResult result = solve(matrix_of<float>(a), vector_of<float>(b), x);
  INFO(result);
  CHECK(result.status != Status::no_solution);
  for (const Attempt& attempt : result.attempts) CHECK(result.relative_residual <= attempt.relative_residual);
}

TEST_CASE("A complex symmetric matrix gets COCG, and one that is nearly so does not", "[automatic]") {
  Triplets a = laplacian({60, 50}, 0.3);
  for (auto& [i, j, value] : a.entries) value += i == j ? Number(0, 0.03) : 0;
  CHECK(solved<ComplexDouble>(a).method.ends_with("cocg + jacobi"));
  CHECK(solved<ComplexFloat>(a, {.preconditioner = Preconditioner::jacobi}).method == "cocg + jacobi");
  a.entries[1].value *= 1.001;
  CHECK_THAT(solved<ComplexDouble>(a).method, !ContainsSubstring("cocg"));
}

TEST_CASE("A mesh gets multigrid even if its numbering hides how far apart its nodes are", "[automatic]") {
  constexpr Index n = 1'000'000;
  const auto first_choice = [](Index zero_sum_rows) {
    const Analysis a{.rows = n,
                     .cols = n,
                     .entries = Count{27} * n,
                     .longest_row = 27,
                     .symmetry = Symmetry::exact,
                     .positive_diagonals = n,
                     .opposed_rows = n,
                     .zero_sum_rows = zero_sum_rows,
                     .diameter = 3};
    return make_plan({a}, {}).front().options.preconditioner;
  };
  CHECK((first_choice(n / 10 * 9) == Preconditioner::amg && first_choice(0) == Preconditioner::jacobi));
}

TEST_CASE("What the options name is kept in every attempt, and the limit is for them all", "[automatic]") {
  const Triplets a = laplacian({20, 19}, 1.7);
  const Numbers b = Random().numbers(a.rows);
  for (const Attempt& attempt : attempted(a, b, {.solver = Method::cg}).attempts)
    CHECK(attempt.method.starts_with("cg"));
  const SolveResult named = attempted(a, b, {.preconditioner = Preconditioner::jacobi});
  CHECK(named.method == "cg + jacobi, then minres + jacobi");
  const int limit = named.attempts[0].iterations + 3;
  const SolveResult cut =
      attempted(a, b, {.preconditioner = Preconditioner::jacobi, .iteration = {.max_iterations = limit}});
  CHECK((cut.status == Status::iteration_limit && cut.iterations == limit));
}

}  // namespace krylith::testing
