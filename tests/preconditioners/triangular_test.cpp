// What defines Gauss-Seidel and the incomplete factorisations.
#include "krylith/base/algebra/extract.hpp"
#include "krylith/base/algebra/ordering.hpp"
#include "square.hpp"

namespace krylith::testing {
namespace {

/// L U, by the textbook's ILU(p).
Square incomplete_product(Square a, int most) {
  Square level = a.map([](Index, Index, Number value) { return value == 0.0 ? 1000 : 0; });
  for (Index i = 0; i < a.n; ++i) {
    for (Index k = 0; k < i; ++k) {
      for (Index j = k + 1; j < a.n && level(i, k).real() <= most; ++j)
        if (level(k, j).real() <= most)
          level(i, j) = std::min(level(i, j).real(), (level(i, k) + level(k, j)).real() + 1);
    }
    for (Index k = 0; k < i; ++k) {
      a(i, k) /= a(k, k);
      for (Index j = k + 1; j < a.n; ++j)
        if (level(i, j).real() <= most) a(i, j) -= a(i, k) * a(k, j);
    }
  }
  return (a.where(std::greater<>()) + Square::identity(a.n)) * a.where(std::less_equal<>());
}

/// With couplings that have no mirror image, and one long row.
template <class T>
Triplets lopsided(Grid grid) {
  Triplets a = general<T>(grid);
  for (Index i = 0; i + 13 < a.rows; i += 2) a.entries.push_back({i, i + 13, 0.05});
  for (Index j = 0; j + 15 < a.rows; ++j) a.entries.push_back({a.rows - 1, j, 1.0 / a.rows});
  return a;
}

}  // namespace

SCALAR_TEST_CASE("Gauss-Seidel and SOR invert their triangles", "[preconditioners]") {
  const Triplets entries = lopsided<TestType>({7, 6});
  const auto matrix = matrix_of<TestType>(entries);
  const Square a = entries, lower = a.where(std::greater<>()), upper = a.where(std::less<>());
  for (const double omega : {1.0, 1.4}) {
    const Square e = a.where(std::equal_to<>()) * (1 / omega);
    CHECK(distance(GaussSeidel(matrix, {omega}), (e + lower).inverse()) < rounding<TestType>);
    CHECK(distance(SymmetricGaussSeidel(matrix, {omega}),
                   (e + upper).inverse() * e * (e + lower).inverse() * (2 - omega)) < rounding<TestType>);
  }
  CHECK_THAT(error_of([&] { GaussSeidel(matrix, {2}); }), ContainsSubstring("omega"));
}

SCALAR_TEST_CASE("ILU(p) has the textbook's factors", "[preconditioners]") {
  const Triplets entries = lopsided<TestType>({7, 6});
  const auto a = matrix_of<TestType>(entries);
  for (const int levels : {0, 1, 2, 3})
    CHECK(distance(Ilu(a, {levels}), incomplete_product(entries, levels).inverse()) < rounding<TestType>);
  CHECK(distance(Ilu(a, {1}), Ilu(a)) > 1e-3);
}

SCALAR_TEST_CASE("The multicoloured forms are the plain ones, in the order of the colours",
                 "[preconditioners]") {
  const auto a = matrix_of<TestType>(lopsided<TestType>({7, 6}));
  const Array<Index> order = colour(a).order;
  const auto permuted = permute(a, order);
  const auto in_order = [order = order.to_vector()](const Square& m) {
    return m.map([&](Index i, Index j, Number) { return m(order[i], order[j]); });
  };
  constexpr RowOrder colours = RowOrder::multicolor;
  CHECK(distance(in_order(Ilu(a, {}, colours)), Ilu(permuted)) < rounding<TestType>);
  CHECK(distance(in_order(GaussSeidel(a, {}, colours)), GaussSeidel(permuted)) < rounding<TestType>);
  CHECK(distance(in_order(SymmetricGaussSeidel(a, {}, colours)), SymmetricGaussSeidel(permuted)) <
        rounding<TestType>);
  CHECK(distance(Ilu(a, {}, colours), Ilu(a)) > 1e-3);
}

SCALAR_TEST_CASE("Incomplete Cholesky is Hermitian, and equals the matrix on its pattern",
                 "[preconditioners]") {
  for (const double sign : {1, -1}) {
    const Triplets entries = scaled(hermitian<TestType>({7, 6}), sign);
    const Square a = entries, m = IncompleteCholesky(matrix_of<TestType>(entries));
    CHECK(distance(m, m.adjoint()) < rounding<TestType>);
    CHECK(distance(m.inverse().where([&](Index i, Index j) { return a(i, j) != 0.0; }), a) <
          rounding<TestType>);
  }
  CHECK_THAT(error_of([] {
               IncompleteCholesky(matrix_of<TestType>(general<TestType>({4, 3}))).prepare(1);
             }),
             ContainsSubstring("Hermitian"));
}

// Kershaw's matrix is definite, but its last incomplete pivot is -5.
TEST_CASE("Incomplete Cholesky stays definite where the plain factors do not", "[preconditioners]") {
  Triplets kershaw{4, 4};
  for (Index i = 0; i < 4; ++i) {
    const double coupling = i == 3 ? 2 : -2;
    kershaw.entries.insert(kershaw.entries.end(),
                           {{i, i, 3}, {i, (i + 1) % 4, coupling}, {(i + 1) % 4, i, coupling}});
  }
  const System<double> system(kershaw);
  CHECK(std::abs(Square(Ilu(system.a))(3, 3).real() + 0.2) < 1e-12);
  CHECK(Square(IncompleteCholesky(system.a))(3, 3).real() > 0);
  CHECK(system.check(Cg(system.a, IncompleteCholesky(system.a))) <= 5);
}

SCALAR_TEST_CASE("The fixed point of the sweeps is ILU", "[preconditioners]") {
  const Triplets plain = general<TestType>({6, 5});
  for (const Triplets& entries : {plain, rotated(plain, 14)}) {
    const auto a = matrix_of<TestType>(entries);
    const Square exact = Ilu(a, {1});
    CHECK(distance(FixedPointIlu(a, {1, 30, 30}), exact) < rounding<TestType>);
    CHECK(distance(FixedPointIlu(a, {1, 3, 3}), exact) < distance(FixedPointIlu(a, {1, 1, 1}), exact) / 2);
  }
}

SCALAR_TEST_CASE("ILUT without pivoting improves as its tolerance falls, within its fill",
                 "[preconditioners]") {
  const Triplets entries = convection({14, 13}, 1);
  const auto a = matrix_of<TestType>(entries);
  const auto error = [&](double tolerance, double fill) {
    return inversion_error(entries, Ilut(a, {.drop_tolerance = tolerance, .max_fill = fill, .pivot = false}));
  };
  CHECK(error(1e-2, 5) < inversion_error(entries, Ilu(a)) / 2);
  CHECK(error(1e-4, 10) < error(1e-2, 5) / 10);
  CHECK(error(0, 1.2) > 2 * error(1e-2, 5));
}

TEST_CASE("A singular matrix has incomplete factors of ordinary size", "[preconditioners]") {
  const auto a = matrix_of<double>(side_by_side(diffusion({30, 1}, Boundary::neumann), {2, 2}));
  CHECK(norm(Square(Ilu(a)).values) < 1e4);
  CHECK(norm(Square(IncompleteCholesky(a)).values) < 1e4);
}

SCALAR_TEST_CASE("Deep, wide and long-rowed triangles are solved exactly", "[preconditioners]") {
  Triplets a = side_by_side(general<TestType>({70, 60}), general<TestType>({3000, 1}));
  const Index first = a.rows;
  a.rows = a.cols = first + (is_complex<TestType> ? 10'000 : 450'000);
  for (Index i = first; i < a.rows; ++i) a.entries.push_back({i, i, 2});
  for (Index j = 0; j < 3000; ++j) a.entries.push_back({a.rows - 1, j, 1e-3});
  std::erase_if(a.entries, [](const Entry& entry) { return entry.col > entry.row; });
  CHECK(inversion_error(a, GaussSeidel(matrix_of<TestType>(a))) < rounding<TestType>);
  a = transposed(a, false);
  CHECK(inversion_error(a, Ilu(matrix_of<TestType>(a))) < rounding<TestType>);
}

TEST_CASE("Elimination is exact on a full band, whose rows outgrow its table", "[preconditioners]") {
  Triplets a{500, 500};
  for (Index i = 0; i < a.rows; ++i)
    for (Index j = std::max(i - 140, 0); j < std::min(i + 140, a.rows); ++j)
      a.entries.push_back({i, j, i == j ? 30 : std::sin(i * j + j)});
  CHECK(inversion_error(a, Ilu(matrix_of<double>(a))) < 1e-12);
}

TEST_CASE("Any NaN passes through a triangular solve", "[preconditioners]") {
  const auto a = matrix_of<double>(diffusion({20, 19}));
  LocalVector<double> b(a.rows(), 1, tested()), x;
  b.set(0, std::bit_cast<double>(~std::uint64_t{0}));
  Ilu(a).apply(b, x);
  CHECK(std::isnan(x.get(a.rows() - 1)));
}

TEST_CASE("A stored zero without a mirror image leaves the factors symmetric", "[preconditioners]") {
  Triplets entries = diffusion({6, 5});
  for (Index i = 1; i + 5 < entries.rows; ++i) entries.entries.push_back({i, i + 5, 0});
  const auto a = matrix_of<double>(entries);
  for (const Square& m : {Square(Ilu(a)), Square(IncompleteCholesky(a))})
    CHECK(distance(m, m.adjoint()) < 1e-13);
}

}  // namespace krylith::testing
