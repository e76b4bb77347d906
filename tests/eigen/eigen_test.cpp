// Eigenvalues, against spectra that are known in closed form.
#include "krylith/solvers/eigen/eigen.hpp"

#include <numbers>

#include "../support/models.hpp"
#include "../support/support.hpp"

namespace krylith::testing {
namespace {

using std::numbers::pi;

template <class T>
constexpr double tolerance = sizeof(Real<T>) == 4 ? 1e-3 : 1e-6;

/// Of the 5-point Laplacian, rising.
std::vector<double> spectrum(Grid grid, Boundary boundary = Boundary::dirichlet) {
  const int fixed = boundary == Boundary::dirichlet;
  const auto along = [&](Index k, Index n) { return 2 - 2 * std::cos(pi * (k + fixed) / (n + fixed)); };
  std::vector<double> values;
  for (Index i = 0; i < grid.x; ++i)
    for (Index j = 0; j < grid.y; ++j) values.push_back(along(i, grid.x) + along(j, grid.y));
  std::ranges::sort(values);
  return values;
}

/// D^H A D for a diagonal D of phases, which has the same spectrum, and is complex if T is.
template <class T>
Triplets twisted(const Triplets& a) {
  Numbers left(a.rows), right(a.rows);
  for (Index i = 0; i < a.rows; ++i)
    right[i] = std::polar(1.0, is_complex<T> ? i * i : 0.0), left[i] = std::conj(right[i]);
  return scaled(a, left, right);
}

Triplets diagonal(Index n, const std::function<double(Index)>& value) {
  Triplets d{n, n};
  for (Index i = 0; i < n; ++i) d.entries.push_back({i, i, value(i)});
  return d;
}

/// Checks the values, and with the reference's arithmetic the residuals and the orthonormality.
template <class T>
void check_pairs(const EigenResult<T>& result, const Triplets& a, const std::vector<double>& expected,
                 const Triplets* mass = nullptr) {
  INFO(result.method << ", " << result.iterations << " iterations");
  REQUIRE(result.status == Status::converged);
  const Index count = result.vectors.columns();
  REQUIRE(std::ssize(result.values) == count);
  std::vector<Numbers> vectors;
  for (Index k = 0; k < count; ++k) {
    INFO("pair " << k);
    const Numbers& x = vectors.emplace_back(numbers_of(result.vectors.column(k)));
    const Numbers bx = mass ? multiply(*mass, x).values : x;
    const double size = std::abs(expected[k]) < 1e-14 ? 10 : std::abs(expected[k]);
    CHECK(std::abs(result.values[k] - expected[k]) <= 0.1 * tolerance<T> * size);
    CHECK(result.residuals[k] <= tolerance<T>);
    CHECK(norm(combine(-1 / size, multiply(a, x), scaled(bx, result.values[k] / size)).values) <=
          1.1 * tolerance<T> * norm(bx));
    for (Index j = 0; j <= k; ++j)
      CHECK(std::abs(dot(vectors[j], bx).values[0] - (j == k ? 1.0 : 0.0)) < 1e3 * epsilon<T>);
  }
}

}  // namespace

SCALAR_TEST_CASE("LOBPCG finds both ends of a spectrum with repeated eigenvalues", "[eigen]") {
  const Triplets reference = twisted<TestType>(laplacian({14, 14}));
  const auto a = matrix_of<TestType>(reference);
  std::vector<double> expected = spectrum({14, 14});
  const auto lowest = lobpcg(a, {.count = 6});
  CHECK(lowest.method == "lobpcg + amg");
  check_pairs(lowest, reference, expected);
  std::ranges::reverse(expected);
  check_pairs(lobpcg(a, {.count = 3, .largest = true}), reference, expected);
}

SCALAR_TEST_CASE("LOBPCG solves a generalised problem in the units of steel", "[eigen]") {
  // Linear elements on a rod.
  constexpr Index n = 60;
  Triplets mass = chain(n);
  for (Entry& entry : mass.entries) entry.value = entry.row == entry.col ? 4e-3 : 1e-3;
  const Triplets stiffness = twisted<TestType>(scaled(chain(n), 1e10));
  mass = twisted<TestType>(mass);
  std::vector<double> expected;
  for (int k = 1; k <= 4; ++k)
    expected.push_back(1e13 * (1 - std::cos(pi * k / (n + 1))) / (2 + std::cos(pi * k / (n + 1))));
  const auto b = matrix_of<TestType>(mass);
  check_pairs(lobpcg(matrix_of<TestType>(stiffness), {.count = 4}, {.mass = &b}), stiffness, expected, &mass);
}

TEST_CASE("With multigrid, LOBPCG's iterations hardly grow with the grid, and a guess saves them",
          "[eigen]") {
  std::vector<int> iterations;
  for (const Index edge : {20, 60}) {
    const Triplets reference = laplacian({edge, edge + 3});
    const auto a = matrix_of<double>(reference);
    const auto result = lobpcg(a, {.count = 3});
    check_pairs(result, reference, spectrum({edge, edge + 3}));
    iterations.push_back(result.iterations);
    CHECK(lobpcg(a, {.count = 3, .tolerance = 2e-6}, {.guess = &result.vectors}).iterations <= 1);
  }
  CHECK(iterations[1] <= iterations[0] + 8);
  CHECK(iterations[1] <= 25);
}

TEST_CASE("Without a preconditioner, LOBPCG converges as CG does, and not as steepest descent", "[eigen]") {
  const Triplets reference = chain(200);
  const auto a = matrix_of<double>(reference);
  const FunctionOperator<double> function(200, 200, [&](const auto& x, auto& y) { a.apply(x, y); },
                                          {tested()});
  const auto result = lobpcg(function);
  check_pairs(result, reference, {2 - 2 * std::cos(pi / 201)});
  CHECK(result.iterations < 600);  // Steepest descent needs over ten thousand.
}

TEST_CASE("LOBPCG survives a basis that is dependent", "[eigen]") {
  const Triplets reference = laplacian({4, 3});
  const auto a = matrix_of<double>(reference);
  SECTION("more vectors than rows") {
    for (const int count : {3, 7, 12})
      check_pairs(lobpcg(a, {.count = count, .preconditioning = {.preconditioner = Preconditioner::none}}),
                  reference, spectrum({4, 3}));
  }
  SECTION("a guess of equal and zero columns") {
    auto guess = LocalVector<double>::zeros(12, 3, tested());
    guess.segment(0, 24).fill(1);
    check_pairs(lobpcg(a, {.count = 2}, {.guess = &guess}), reference, spectrum({4, 3}));
  }
  SECTION("a tight cluster, with an exact inverse") {
    const auto value = [](Index i) { return i < 8 ? 1 + 1e-9 * i : 1.0 * i * i; };
    const Triplets clustered = diagonal(300, value);
    const auto result = lobpcg(
        matrix_of<double>(clustered),
        {.count = 8, .tolerance = 1e-11, .preconditioning = {.preconditioner = Preconditioner::jacobi}});
    CHECK(result.converged());
    for (int k = 0; k < 8; ++k) CHECK(std::abs(result.values[k] - value(k)) < 1e-11);
  }
  SECTION("a tolerance below rounding") {
    const auto result = lobpcg(matrix_of<double>(laplacian({20, 21})), {.count = 5, .tolerance = 0});
    CHECK(result.status == Status::rounding_limit);
    CHECK(result.iterations < 80);
    for (int k = 0; k < 5; ++k) CHECK(std::abs(result.values[k] - spectrum({20, 21})[k]) < 1e-13);
  }
}

TEST_CASE("LOBPCG takes zero and negative eigenvalues, and penalty rows", "[eigen]") {
  Triplets reference = diffusion({25, 20}, Boundary::neumann);
  std::vector<double> expected = spectrum({25, 20}, Boundary::neumann);
  SECTION("singular") {}
  SECTION("an empty row") {
    reference = diagonal(50, [](Index i) { return i; }), expected = {0, 1, 2, 3};
  }
  SECTION("indefinite") {
    reference = laplacian({12, 11}, 4.5), expected = spectrum({12, 11});
    for (double& value : expected) value -= 4.5;
  }
  SECTION("penalties") {
    reference = laplacian({25, 21}), expected = spectrum({25, 20});
    for (Entry& entry : reference.entries) entry.value += entry.row == entry.col && entry.row < 25 ? 1e30 : 0;
  }
  check_pairs(lobpcg(matrix_of<double>(reference), {.count = 4}), reference, expected);
}

TEST_CASE("LOBPCG stops when asked, and refuses what it cannot solve", "[eigen]") {
  const auto a = matrix_of<double>(laplacian({20, 20})), small = matrix_of<double>(chain(3));
  const auto limited = lobpcg(a, {.max_iterations = 2});
  CHECK(limited.status == Status::iteration_limit);
  CHECK(limited.iterations == 2);
  CHECK(limited.residuals[0] > 1e-6);
  const auto cancelled = lobpcg(a, {.monitor = [](int iteration, double) { return iteration < 2; }});
  CHECK(cancelled.status == Status::cancelled);
  CHECK(cancelled.values == limited.values);
  const auto negative = matrix_of<double>(diagonal(400, [](Index) { return -1; }));
  CHECK(lobpcg(a, {}, {.mass = &negative}).status == Status::breakdown);

  const auto refusal = [](const Operator<double>& op, const EigenOptions& options,
                          const EigenInputs<double>& inputs = {}) {
    return error_of([&] { static_cast<void>(lobpcg(op, options, inputs)); });
  };
  CHECK_THAT(refusal(matrix_of<double>(convection({5, 5}, 1)), {}), ContainsSubstring("not symmetric"));
  CHECK_THAT(refusal(matrix_of<double>(scaled(chain(3), not_a_number)), {}), ContainsSubstring("finite"));
  CHECK_THAT(refusal(small, {.count = 4}), ContainsSubstring("count is 4"));
  CHECK_THAT(refusal(small, {.tolerance = -1}), ContainsSubstring("tolerance"));
  CHECK_THAT(refusal(a, {}, {.mass = &small}), ContainsSubstring("the mass matrix is 3 x 3"));
  CHECK_THAT(refusal(small, {}, {.guess = &limited.vectors}), ContainsSubstring("the guess has 400 rows"));
}

SCALAR_TEST_CASE("Lanczos's estimates lie inside the spectrum, within their errors of its ends", "[eigen]") {
  const std::vector<double> exact = spectrum({20, 17});
  for (const double factor : {1.0, 1e20}) {
    const auto a = matrix_of<TestType>(twisted<TestType>(scaled(laplacian({20, 17}), factor)));
    const SpectrumEstimate found = estimate_spectrum(a);
    const double noise = 50 * epsilon<TestType> * factor;
    CHECK(found.converged());
    CHECK(found.iterations < 120);
    CHECK(found.smallest >= exact.front() * factor - noise);
    CHECK(found.smallest - found.smallest_error <= exact.front() * factor + noise);
    CHECK(found.largest <= exact.back() * factor + noise);
    CHECK(found.largest + found.largest_error >= exact.back() * factor - noise);
    CHECK(std::abs(found.condition_number() * exact.front() / exact.back() - 1) < 0.02);
  }
}

TEST_CASE("Lanczos's method estimates the spectrum of a preconditioned operator", "[eigen]") {
  // Jacobi undoes any scaling, and leaves a quarter of the Laplacian.
  Numbers scales(20 * 17);
  for (Index i = 0; i < 20 * 17; ++i) scales[i] = std::pow(10.0, i % 3);
  const auto a = matrix_of<double>(scaled(laplacian({20, 17}), scales, scales));
  const SpectrumEstimate found = estimate_spectrum(a, Jacobi(a), {.tolerance = 1e-6});
  CHECK(found.converged());
  CHECK(std::abs(4 * found.smallest / spectrum({20, 17}).front() - 1) < 1e-6);
  CHECK(std::abs(4 * found.largest / spectrum({20, 17}).back() - 1) < 1e-6);

  const auto plain = matrix_of<double>(laplacian({40, 40}));
  CHECK(estimate_spectrum(plain, Amg(plain)).condition_number() < 4);
  CHECK(estimate_spectrum(plain, matrix_of<double>(laplacian({40, 40}, 4))).status == Status::breakdown);
  CHECK_THAT(error_of([&] { static_cast<void>(estimate_spectrum(plain, Cg(plain))); }),
             ContainsSubstring("varies"));
}

TEST_CASE("Lanczos's method ends on tiny, singular and indefinite matrices", "[eigen]") {
  const SpectrumEstimate tiny =
      estimate_spectrum(matrix_of<double>(diagonal(9, [](Index i) { return i % 3 - 4; })));
  CHECK(tiny.iterations == 3);
  CHECK(std::abs(tiny.condition_number() - 2) < 1e-12);
  for (const Triplets& a : {diffusion({9, 8}, Boundary::neumann), laplacian({9, 8}, 3), Triplets{4, 4}}) {
    const SpectrumEstimate found = estimate_spectrum(matrix_of<double>(a));
    CHECK(found.converged());
    CHECK(found.condition_number() == infinity);
  }
}

SCALAR_TEST_CASE("The power method finds the dominant pair of a matrix that is not Hermitian", "[eigen]") {
  // Triangular, so that the diagonal holds the eigenvalues.
  const Number dominant = is_complex<TestType> ? Number(3, -4) : -5;
  Triplets reference = diagonal(80, [](Index i) { return i / 20.0; });
  reference.entries[17].value = dominant;
  for (Index i = 0; i + 3 < 80; ++i) reference.entries.push_back({i, i + 3, 0.1});
  const auto a = matrix_of<TestType>(reference);
  const auto pair = power_iteration(a);
  CHECK(pair.converged());
  CHECK(std::abs(Number(pair.value) - dominant) < 10 * tolerance<TestType>);
  const Numbers x = numbers_of(pair.vector);
  CHECK(std::abs(norm(x) - 1) < 10 * epsilon<TestType>);
  CHECK(norm(combine(-1.0 / Number(pair.value), multiply(reference, x), x).values) <
        1.1 * tolerance<TestType>);
  CHECK(power_iteration(a, {}, pair.vector).iterations == 1);
}

TEST_CASE("The power method on a solver is inverse iteration, and it owns up to two dominant values",
          "[eigen]") {
  const auto a = matrix_of<double>(laplacian({9, 8}));
  CHECK(std::abs(power_iteration(Cg(a, {.relative_tolerance = 1e-12})).value * spectrum({9, 8})[0] - 1) <
        1e-9);
  const auto undecided = power_iteration(matrix_of<double>(laplacian({9, 8}, 4)), {.max_iterations = 300});
  CHECK(undecided.status == Status::iteration_limit);
  CHECK(undecided.iterations == 300);
}

TEST_CASE("LOBPCG sees past a few penalty rows", "[eigen]") {
  // Pinning both ends of a chain leaves a shorter one, whose eigenvalues are 2 - 2 cos(k pi / 201).
  Triplets a = chain(202);
  a.entries.insert(a.entries.end(), {{0, 0, 1e30}, {201, 201, 1e30}});
  const EigenResult<double> result = lobpcg(matrix_of<double>(a), {.count = 3});
  REQUIRE(result.converged());
  for (int k = 0; k < 3; ++k)
    CHECK(std::abs(result.values[k] / (2 - 2 * std::cos((k + 1) * pi / 201)) - 1) < 1e-6);
}

TEST_CASE("LOBPCG gives up multigrid on an indefinite matrix with a positive diagonal", "[eigen]") {
  std::vector<double> expected = spectrum({20, 19});
  for (double& value : expected) value -= 1;
  const Triplets a = laplacian({20, 19}, 1);
  const EigenResult<double> result = lobpcg(matrix_of<double>(a), {.count = 3});
  check_pairs(result, a, expected);
  CHECK(result.method == "lobpcg");
}

}  // namespace krylith::testing
