// Products and transposes of sparse matrices. A GPU treats each row by its length, hence the mixed ones.
#include <algorithm>

#include "../support/support.hpp"

namespace krylith::testing {
namespace {

Triplets magnitudes(Triplets a) {
  for (Entry& entry : a.entries) entry.value = std::abs(entry.value);
  return a;
}

bool same_place(const Entry& a, const Entry& b) { return a.row == b.row && a.col == b.col; }

/// Checks the pattern, in order, and each value against the product of the factors.
void check_entries_of_product(const Triplets& actual, const std::vector<Triplets>& factors, double epsilon) {
  Triplets values = factors[0], sizes = magnitudes(factors[0]);
  for (std::size_t k = 1; k < factors.size(); ++k)
    values = product(values, factors[k]), sizes = product(sizes, magnitudes(factors[k]));
  REQUIRE((actual.rows == values.rows && actual.cols == values.cols));
  REQUIRE(actual.entries.size() == values.entries.size());
  CHECK(std::ranges::equal(actual.entries, values.entries, same_place));
  Numbers found;
  Expected expected;
  for (std::size_t k = 0; k < values.entries.size(); ++k) {
    found.push_back(actual.entries[k].value);
    expected.values.push_back(values.entries[k].value);
    expected.sizes.push_back(sizes.entries[k].value.real());
  }
  const std::string fault = mismatch(found, expected, epsilon);
  INFO(fault);
  CHECK(fault.empty());
}

template <class T>
void check_is_product(const LocalMatrix<T>& c, const std::vector<Triplets>& factors) {
  INFO(c.rows() << " x " << c.cols());
  CHECK((c.format() == Format::csr && c.backend() == tested()));
  check_entries_of_product(triplets_of(c), factors, epsilon<T>);
}

template <class T>
void check_is_transpose(const LocalMatrix<T>& t, const Triplets& a, Transpose op) {
  Triplets identity{a.rows, a.rows};
  for (Index i = 0; i < a.rows; ++i) identity.entries.push_back({i, i, 1});
  check_is_product(t, {transposed(a, op == Transpose::conjugate), identity});
}

Triplets with_new_values(Triplets a, Random& random) {
  for (Entry& entry : a.entries) entry.value = random.number();
  return a;
}

}  // namespace

SCALAR_TEST_CASE("Square, rectangular and empty matrices are multiplied and transposed",
                 "[sparse-products]") {
  Random random(is_complex<TestType>);
  const std::array<Index, 3> shapes[] = {{67, 67, 67}, {131, 23, 90}, {19, 150, 7}, {1, 1, 1}, {1, 40, 1},
                                         {40, 1, 40},  {0, 0, 0},     {0, 5, 3},    {5, 0, 3}, {5, 3, 0}};
  for (const auto& [m, k, n] : shapes) {
    CAPTURE(m, k, n);
    const Triplets a = random.sparse(m, k), b = random.sparse(k, n), square = random.sparse(m, m);
    const auto left = matrix_of<TestType>(a);
    check_is_product(multiply(left, matrix_of<TestType>(b)), {a, b});
    check_is_product(multiply(left, LocalMatrix<TestType>(k, n, tested())), {a, {k, n}});
    check_is_product(galerkin_product(matrix_of<TestType>(square), left), {transposed(a, true), square, a});
    for (const Transpose op : {Transpose::plain, Transpose::conjugate})
      check_is_transpose(transpose(left, op), a, op);
  }
}

TEST_CASE("Sparse products take any format, and unassembled rows", "[sparse-products]") {
  Random random;
  const Triplets a = random.sparse(53, 53), p = random.sparse(53, 21, 4);
  for (const Format format : all_formats) {
    CAPTURE(format);
    const auto left = matrix_of<double>(a, format), right = matrix_of<double>(p, format);
    check_is_product(SparseProduct(left, right)(left, right), {a, p});
    check_is_product(left * matrix_of<double>(p), {a, p});
    check_is_product(galerkin_product(left, right), {transposed(p, true), a, p});
    check_is_transpose(Transposition(right)(right), p, Transpose::plain);
    CHECK((left.format() == format && right.format() == format));
  }
  const Triplets rough_a = random.unassembled(a), rough_p = random.unassembled(p);
  check_is_product(multiply(matrix_of<double>(rough_a), matrix_of<double>(rough_p)), {rough_a, rough_p});
}

TEST_CASE("An entry that cancels stays in the pattern", "[sparse-products]") {
  const Triplets a{1, 2, {{0, 0, 1}, {0, 1, 1}}}, b{2, 1, {{0, 0, 3}, {1, 0, -3}}};
  check_is_product(multiply(matrix_of<double>(a), matrix_of<double>(b)), {a, b});
}

SCALAR_TEST_CASE("One product has rows of a few to 20,000 entries", "[sparse-products]") {
  // With few columns most terms meet another. With many, no table of all columns fits in shared memory.
  const Index cols = GENERATE(23'000, 400'009);
  CAPTURE(cols);
  Random random(is_complex<TestType>);
  const std::array lengths = {0, 1, 2, 3, 4, 10, 13, 26, 100, 205, 410};
  const Triplets a = random.by_rows(46, 4000, [&](Index i) {
    return i == 17 ? 2100 : i == 45 ? 4000 : i < 22 ? lengths.at(i % 11) : random.below(5);
  });
  const Triplets b = random.by_rows(4000, cols, [&](Index) { return 7 + random.below(7); });
  const auto c = multiply(matrix_of<TestType>(a), matrix_of<TestType>(b));
  check_is_product(c, {a, b});
  const Triplets entries = triplets_of(c);
  check_is_transpose(transpose(transpose(c), Transpose::conjugate), transposed(entries, false),
                     Transpose::conjugate);
}

SCALAR_TEST_CASE("Long rows of either factor give short and long rows of a product", "[sparse-products]") {
  Random random(is_complex<TestType>);
  const Triplets wide = random.by_rows(5, 3000, [](Index i) { return 3000 >> (2 * i); });
  const Triplets narrow = random.sparse(3000, 11, 4), small = random.sparse(30, 5, 5);
  const auto long_rows = matrix_of<TestType>(wide);
  check_is_product(multiply(long_rows, matrix_of<TestType>(narrow)), {wide, narrow});
  check_is_product(multiply(matrix_of<TestType>(small), long_rows), {small, wide});
}

TEST_CASE("Rows of a product are right at every length up to 300, and around powers of two",
          "[sparse-products]") {
  Random random;
  const Triplets b =
      random.by_rows(321, 310'007, [](Index i) { return i < 300 ? i : (256 << (i - 300) / 3) + i % 3 - 1; });
  Triplets a{b.rows, b.rows};
  for (Index i = 0; i < a.rows; ++i) a.entries.push_back({i, a.rows - 1 - i, random.number()});
  check_is_product(multiply(matrix_of<double>(a), matrix_of<double>(b)), {a, b});
}

SCALAR_TEST_CASE("A prepared product takes new values, and leaves earlier results alone",
                 "[sparse-products]") {
  using T = TestType;
  Random random(is_complex<T>);
  const Triplets a = random.mesh(200, 1), p = random.sparse(200, 45, 4);
  const SparseProduct times(matrix_of<T>(a), matrix_of<T>(p));
  const GalerkinProduct galerkin(matrix_of<T>(a), matrix_of<T>(p));
  const Transposition flip(matrix_of<T>(p));
  const auto earlier = times(matrix_of<T>(a), matrix_of<T>(p));

  const Triplets new_a = with_new_values(a, random), new_p = with_new_values(p, random);
  const auto left = matrix_of<T>(new_a), right = matrix_of<T>(new_p, Format::coo);
  check_is_product(times(left, right), {new_a, new_p});
  check_is_product(galerkin(left, right), {transposed(new_p, true), new_a, new_p});
  check_is_transpose(flip(right, Transpose::conjugate), new_p, Transpose::conjugate);
  check_is_product(earlier, {a, p});
}

TEST_CASE("A prepared product refuses another pattern, and stays usable", "[sparse-products]") {
  const Triplets reference = laplacian({5, 4});
  const auto a = matrix_of<double>(reference);
  const SparseProduct times(a, a);
  const GalerkinProduct galerkin(a, a);
  const Transposition flip(a);
  std::vector<Triplets> others(4, reference);
  others[0].entries.back().col = 0;
  others[1].entries.pop_back();
  ++others[2].entries[2].row;  // The columns of all entries are the same as before.
  ++others[3].cols;
  for (const Triplets& entries : others) {
    const auto other = matrix_of<double>(entries);
    CHECK_THAT(error_of([&] { (void)times(other, a); }), ContainsSubstring("pattern"));
    CHECK_THROWS_AS(times(a, other), InvalidArgument);
    CHECK_THROWS_AS(galerkin(other, a), InvalidArgument);
    CHECK_THROWS_AS(galerkin(a, other), InvalidArgument);
    CHECK_THROWS_AS(flip(other), InvalidArgument);
  }
  check_is_product(times(a, a), {reference, reference});
}

TEST_CASE("Sparse products refuse shapes and backends that do not fit", "[sparse-products]") {
  const LocalMatrix<double> a(6, 4, tested()), b(5, 3, tested()), square(6, 6, tested());
  CHECK_THAT(error_of([&] { multiply(a, b); }), ContainsSubstring("5 x 3"));
  CHECK_THAT(error_of([&] { galerkin_product(a, LocalMatrix<double>(4, 2, tested())); }),
             ContainsSubstring("square"));
  CHECK_THROWS_AS(galerkin_product(square, b), InvalidArgument);
  CHECK_THROWS_AS(transpose(a, Transpose::none), InvalidArgument);
  if (!tested()->is_host()) CHECK_THROWS_AS(multiply(square, LocalMatrix<double>(6, 2)), InvalidArgument);
}

TEMPLATE_TEST_CASE("Sparse products of many rows are right", "[large]", double, ComplexFloat) {
  Random random(is_complex<TestType>);
  const Triplets a = random.stencil({41, 37, 23}, 7, Coefficients::general);
  Triplets p{a.rows, a.rows / 8 + 6};
  for (Index i = 0; i < p.rows; ++i) {
    for (const Index j : {i / 8, i / 8 + 1 + random.below(5)}) p.entries.push_back({i, j, random.number()});
  }
  const auto matrix = matrix_of<TestType>(a);
  check_is_product(multiply(matrix, matrix), {a, a});
  check_is_product(galerkin_product(matrix, matrix_of<TestType>(p)), {transposed(p, true), a, p});
  const Triplets tall = random.sparse(70'001, 5, 3);
  check_is_transpose(transpose(matrix_of<TestType>(tall)), tall, Transpose::plain);
}

}  // namespace krylith::testing
