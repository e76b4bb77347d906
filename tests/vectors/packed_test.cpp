// Packed symmetric, Hermitian and triangular matrices.
#include "samples.hpp"

namespace krylith::testing {
namespace {

/// Diagonally dominant, so that solving with it loses no digits.
template <class T>
struct PackedSample {
  PackedSample(Packing packing, Index n)
      : stored(make(packing, n)), matrix(packing, n, stored.vector.array()) {}

  static Numbers make(Packing packing, Index n) {
    Numbers values = Random(is_complex<T>).numbers(n * (n + 1) / 2);
    for (Index i = 0; i < n; ++i) {
      Number& diagonal = values[i * (i + 3) / 2];
      diagonal = (packing == Packing::hermitian ? diagonal.real() : diagonal) * (4 + std::sqrt(n) * 8);
    }
    return values;
  }
  Number operator()(Count i, Count j, Transpose op = Transpose::none) const {
    if (op != Transpose::none) return op == Transpose::plain ? (*this)(j, i) : conj((*this)(j, i));
    if (j <= i) return stored[i * (i + 1) / 2 + j];
    if (matrix.packing() == Packing::lower_triangular) return 0;
    return (*this)(i, j, matrix.packing() == Packing::symmetric ? Transpose::plain : Transpose::conjugate);
  }
  [[nodiscard]] Numbers times(const Numbers& x, Transpose op) const {
    return tabulate(matrix.rows(), [&](Count i) {
      Number total = 0;
      for (Count j = 0; j < matrix.rows(); ++j) total += (*this)(i, j, op) * x[j];
      return total;
    });
  }

  Sample<T> stored;
  PackedMatrix<T> matrix;
};

}  // namespace

SCALAR_TEST_CASE("A packed matrix multiplies as the full one does", "[vectors]") {
  using T = TestType;
  const Index n = GENERATE(0, 1, 37, 128, 533);
  const Packing packing = GENERATE(Packing::symmetric, Packing::hermitian, Packing::lower_triangular);
  const PackedSample<T> m(packing, n);
  const Sample<T> x(n, 2);
  const Number a = factor<T>(0.5, 0.25), b = factor<T>(-1.5, 0.5);
  for (const Transpose op : {Transpose::none, Transpose::plain, Transpose::conjugate}) {
    CAPTURE(n, packing, op);
    const Numbers product = m.times(x.values, op);
    Sample<T> y(n, 3);
    multiply_add(scalar<T>(a), m.matrix, op, x.vector, scalar<T>(b), y.vector);
    CHECK_CLOSE(y.vector, tabulate(n, [&](Count i) { return a * product[i] + b * y[i]; }), n + 10);
    auto fresh = full_of_nan<T>(n);
    multiply_add(1, m.matrix, op, x.vector, 0, fresh);
    CHECK_CLOSE(fresh, product, n + 10);
    if (op == Transpose::none) CHECK_CLOSE(m.matrix * x.vector, product, n + 10);
  }
}

TEST_CASE("A triangle's product keeps a NaN in x to the entries that depend on it", "[vectors]") {
  constexpr Index n = 300, bad = 150;
  const PackedMatrix l(Packing::lower_triangular, n,
                       LocalVector<double>(n * (n + 1) / 2, 1, tested()).release());
  LocalVector<double> x(n, 1, tested()), y, turned;
  x.set(bad, not_a_number);
  multiply_add(1, l, Transpose::none, x, 0, y);
  multiply_add(1, l, Transpose::plain, x, 0, turned);
  CHECK(numbers_of(y.segment(0, bad)) == tabulate(bad, [](Count i) { return i + 1; }));
  CHECK(numbers_of(turned.segment(bad + 1, n - bad - 1)) ==
        tabulate(n - bad - 1, [](Count i) { return n - bad - 1 - i; }));
  CHECK((std::isnan(y.get(bad)) && std::isnan(turned.get(bad))));
}

SCALAR_TEST_CASE("A packed triangle solves for every transpose, in place or not", "[vectors]") {
  const Index n = GENERATE(0, 1, 37, 64, 601);
  const PackedSample<TestType> l(Packing::lower_triangular, n);
  const Sample<TestType> solution(n, 2);
  for (const Transpose op : {Transpose::none, Transpose::plain, Transpose::conjugate}) {
    CAPTURE(n, op);
    LocalVector<TestType> b = vector_of<TestType>(l.times(solution.values, op)), made;
    LocalVector<TestType>& x = op == Transpose::plain ? b : made;
    solve_triangular(l.matrix, op, b, x);
    CHECK_CLOSE(x, solution.values, 2);
  }
}

SCALAR_TEST_CASE("Lines of a packed matrix are copied out and back", "[vectors]") {
  const Index n = GENERATE(1, 37, 333), r = n / 3, c = n / 2;
  const Packing packing = GENERATE(Packing::symmetric, Packing::hermitian, Packing::lower_triangular);
  PackedSample<TestType> m(packing, n);
  CHECK(numbers_of(m.matrix.row(r)) == tabulate(n, [&](Count j) { return m(r, j); }));
  CHECK(numbers_of(m.matrix.column(c)) == tabulate(n, [&](Count i) { return m(i, c); }));
  CHECK(numbers_of(m.matrix.diagonal()) == tabulate(n, [&](Count i) { return m(i, i); }));

  PackedMatrix<TestType> copy(packing, n, tested());
  copy.set_row(r, m.matrix.row(r));
  copy.set_column(c, m.matrix.column(c));
  copy.set_diagonal(m.matrix.diagonal());
  const bool mirrored = packing != Packing::lower_triangular;
  Numbers expected;
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j <= i; ++j)
      expected.push_back(i == j || i == r || j == c || (mirrored && (j == r || i == c)) ? m(i, j) : 0);
  }
  copy.move_to_host();
  CHECK_CLOSE(LocalVector<TestType>(copy.clone().values()), expected, 0);
}

TEST_CASE("A singular triangle names its zero, and bad operands are refused", "[vectors]") {
  const PackedMatrix<double> l(Packing::lower_triangular, 3, array_of<double>({1, 2, 0, 4, 5, 0}));
  auto x = vector_of<double>({1, 2, 3});
  CHECK_REFUSED(solve_triangular(l, Transpose::none, x, x), "zero in row 1");
  CHECK_REFUSED(
      solve_triangular(PackedMatrix<double>(Packing::symmetric, 3, tested()), Transpose::none, x, x),
      "not triangular");
  CHECK_REFUSED(multiply_add(1, l, Transpose::none, x, 0, x), "overlap");
  CHECK_REFUSED(l * x.segment(0, 2), "x has 2 rows");
  CHECK_REFUSED((void)l.column(3), "no column 3");
  CHECK_REFUSED(PackedMatrix<double>(Packing::symmetric, 70000, l.values()), "2450035000 values, not 6");
  CHECK_REFUSED(PackedMatrix<double>(Packing::symmetric, -1), "-1 rows");
  CHECK(numbers_of(x) == Numbers{1, 2, 3});
}

}  // namespace krylith::testing
