#include "support.hpp"

namespace krylith::testing {
namespace {

constexpr Index sizes[] = {0, 1, 7, 32, 66, 301};

template <class T>
constexpr double tolerance = 100 * epsilon<T>;

Table adjoint(const Table& a) { return apply(Transpose::conjugate, a); }

bool is_upper(const Table& a) {
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < i; ++j) {
      if (a(i, j) != 0.0) return false;
    }
  }
  return true;
}

template <class T>
void check_solves(const Factored<T>& factors, const Table& a, Random& random) {
  for (const Index vectors : {1, 5}) {
    const Table x = random_table(random, a.cols, vectors);
    const auto b = block_of<T>(a * x);
    const Table before = table_of(b);
    CHECK(distance(table_of(factors.solve(b)), x) <= tolerance<T>);
    CHECK(table_of(b) == before);
  }
}

/// The pivot that the error names, or -1 if there is none.
template <class Error, template <class> class Factors, class T>
Index refused_pivot(const LocalMatrix<T>& a) {
  try {
    const Factors<T> factors(a);
  } catch (const Error& error) {
    CHECK_THAT(error.what(), ContainsSubstring("pivot " + std::to_string(error.pivot)));
    return error.pivot;
  }
  return -1;
}

SCALAR_TEST_CASE("Cholesky factors and solves, from the lower triangle alone", "[dense]") {
  using T = TestType;
  Random random(is_complex<T>);
  for (const Index n : sizes) {
    CAPTURE(n);
    const Table a = positive_definite(random, n);
    Table lower = a;
    for (Index i = 0; i < n; ++i) std::fill_n(&lower(i, i) + 1, n - i - 1, not_a_number);
    const DenseCholesky cholesky(stored<T>(lower, all_placements[n % 4]));
    const Table l = table_of(cholesky.lower());
    CHECK(is_upper(adjoint(l)));
    CHECK(distance(l * adjoint(l), a) <= tolerance<T>);
    check_solves(cholesky, a, random);
  }
}

SCALAR_TEST_CASE("LU pivots, solves and inverts", "[dense]") {
  using T = TestType;
  Random random(is_complex<T>);
  for (const Index n : sizes) {
    CAPTURE(n);
    const Table a = needs_pivoting(random, n, n);
    const Placement placement = all_placements[n / 2 % 4];
    const auto matrix = stored<T>(a, placement);
    const DenseLu lu(matrix);
    CHECK(table_of(matrix) == a);
    const Table l = table_of(lu.lower()), u = table_of(lu.upper());
    Table p{n, n};
    const std::vector<Index> permutation = lu.permutation().to_vector();
    for (Index i = 0; i < n; ++i) p(i, permutation.at(i)) = 1;
    CHECK((is_upper(adjoint(l)) && is_upper(u)));
    CHECK(distance(l * u, p * a) <= tolerance<T>);
    check_solves(lu, a, random);
    const LocalMatrix<T> inverted = inverse(matrix);
    CHECK(inverted.template arrays<Dense>().order == placement.order);
    CHECK(distance(table_of(inverted) * a, identity_table(n)) <= tolerance<T>);
  }
}

TEST_CASE("LU solves a system of several panels", "[dense]") {
  constexpr Index n = 1100;
  LocalVector<double> entries(n * n, 0, tested()), expected(n, 0, tested());
  fill_uniform(entries, 1, -1.0, 1.0), fill_uniform(expected, 2);
  const LocalMatrix a(Dense<double>{n, n, entries.array()});
  CHECK(approximately_equal(DenseLu(a).solve(a * expected), expected, 1e-8));
}

SCALAR_TEST_CASE("QR gives orthonormal columns, and solves least-squares problems", "[dense]") {
  using T = TestType;
  Random random(is_complex<T>);
  for (const auto& [m, n] :
       {std::pair{0, 0}, {3, 0}, {1, 1}, {6, 1}, {7, 7}, {29, 13}, {32, 32}, {44, 19}, {333, 201}}) {
    CAPTURE(m, n);
    const Table a = needs_pivoting(random, m, n);
    const DenseQr qr(stored<T>(a, all_placements[m % 4]));
    const Table q = table_of(qr.q()), r = table_of(qr.r());
    CHECK(is_upper(r));
    CHECK(distance(q * r, a) <= tolerance<T>);
    CHECK(distance(adjoint(q) * q, identity_table(n)) <= tolerance<T>);
    check_solves(qr, a, random);
    const Table b = random_table(random, m, 2), x = table_of(qr.solve(block_of<T>(b)));
    CHECK(distance(adjoint(a) * (a * x), adjoint(a) * b) <= tolerance<T>);
  }
}

SCALAR_TEST_CASE("A matrix that is not positive definite, or is singular, is reported with its pivot",
                 "[dense]") {
  using T = TestType;
  Random random(is_complex<T>);
  for (const auto& [n, k] : {std::pair{1, 0}, {9, 4}, {150, 140}}) {
    CAPTURE(n);
    Table a = positive_definite(random, n);
    a(k, k) = -1;
    CHECK(refused_pivot<NotPositiveDefinite, DenseCholesky>(stored<T>(a)) == k);
    for (Index i = 0; i < n; ++i) a(i, k) = 0;
    CHECK(refused_pivot<SingularMatrix, DenseLu>(stored<T>(a)) == k);
    CHECK(refused_pivot<SingularMatrix, DenseQr>(stored<T>(a)) == k);
  }
  // Their last pivots are zero or rounding errors, as the order of the operations has it.
  for (const Index n : {3, 40}) {
    Table counting = identity_table(n), close = identity_table(n);
    for (Index k = 0; k < 9; ++k) counting(n - 3 + k / 3, n - 3 + k % 3) = k + 1;
    CHECK(refused_pivot<SingularMatrix, DenseLu>(stored<T>(counting)) == n - 1);
    CHECK(refused_pivot<SingularMatrix, DenseQr>(stored<T>(counting)) == n - 1);
    CHECK_THROWS_AS(inverse(stored<T>(counting)), SingularMatrix);
    close(1, 0) = 1, close(1, 1) = 1 + 2 * epsilon<T>;
    CHECK(refused_pivot<NotPositiveDefinite, DenseCholesky>(stored<T>(close)) == 1);
  }
}

TEST_CASE("Badly scaled matrices are not taken for singular", "[dense]") {
  const auto a = stored<double>({2, 2, {4e-150, 1, 1, 3e150}});
  const auto b = vector_of<double>({5e-75, 4e75});
  for (const auto& x : {DenseCholesky(a).solve(b), DenseLu(a).solve(b)})
    CHECK(distance(Table{2, 2, {1e-75, 0, 0, 1e75}} * table_of(x), {2, 1, {1, 1}}) <= 1e-14);
  CHECK(refused_pivot<SingularMatrix, DenseQr>(stored<double>({2, 2, {4e-150, 1e150, 1e-150, 3e150}})) == -1);
}

TEST_CASE("A factorization names an entry that is not finite, and a shape that does not fit", "[dense]") {
  for (const double bad : {not_a_number, infinity}) {
    Table a = identity_table(40);
    a(33, 2) = bad;
    CHECK_THAT(error_of([&] { DenseCholesky(stored<double>(a)); }), ContainsSubstring("(33, 2)"));
    CHECK_THAT(error_of([&] { DenseLu(stored<double>(a)); }), ContainsSubstring("(33, 2)"));
    CHECK_THAT(error_of([&] { DenseLu(stored<double>(adjoint(a))); }), ContainsSubstring("(2, 33)"));
    CHECK_THAT(error_of([&] { DenseQr(stored<double>(a)); }), ContainsSubstring("(33, 2)"));
    CHECK_THAT(error_of([&] { DenseQr(stored<double>(adjoint(a))); }), ContainsSubstring("(2, 33)"));
  }
  CHECK_THAT(error_of([] { DenseCholesky(stored<double>({3, 2})); }), ContainsSubstring("square"));
  CHECK_THAT(error_of([] { DenseLu(stored<double>({3, 2})); }), ContainsSubstring("square"));
  CHECK_THAT(error_of([] { DenseQr(stored<double>({2, 3})); }), ContainsSubstring("2 x 3"));
  CHECK_THAT(error_of([] { DenseLu(LocalMatrix<double>(2, 2)); }), ContainsSubstring("convert it to dense"));
  const DenseLu lu(stored<double>(identity_table(2)));
  LocalVector<double> b(2, 1.0, tested());
  CHECK_THAT(error_of([&] { lu.solve(vector_of<double>({1, 2, 3}), b); }), ContainsSubstring("b has 3 rows"));
  CHECK_THAT(error_of([&] { lu.solve(b, b); }), ContainsSubstring("overlap"));
}

TEST_CASE("Factors are an operator, which adds to y and preconditions a solver", "[dense]") {
  Random random;
  const Table a = needs_pivoting(random, 12, 12), x = random_table(random, 12, 2);
  const auto matrix = stored<double>(a);
  const DenseLu lu(matrix);
  auto y = block_of<double>(x);
  lu.apply_add(2, block_of<double>(a * x), y);
  CHECK(distance(table_of(y), 3 * x) <= 1e-14);

  KrylovSolver<double> solver(Method::gmres, matrix, &lu);
  LocalVector<double> solution;
  const SolveResult result = solver.solve(y.column(0), solution);
  CHECK((result.converged() && result.iterations == 1));
}

}  // namespace
}  // namespace krylith::testing
