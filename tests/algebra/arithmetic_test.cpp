#include "krylith/base/algebra/arithmetic.hpp"

#include "../support/models.hpp"
#include "reference.hpp"

namespace krylith::testing {
namespace {

Triplets joined(Triplets a, const Triplets& b) {
  a.entries.insert(a.entries.end(), b.entries.begin(), b.entries.end());
  return a;
}

}  // namespace

SCALAR_TEST_CASE("A sum has the entries of both matrices", "[algebra]") {
  using T = TestType;
  Random random(is_complex<T>);
  const Triplets a = random.sparse(41, 53), b = random.sparse(41, 53, 20);
  const Number alpha = random.number(), beta = random.number();
  for (const Format format : all_formats) {
    CAPTURE(format);
    const auto sum = add(scalar<T>(alpha), matrix_of<T>(a, format), scalar<T>(beta), matrix_of<T>(b, format));
    CHECK(sum.format() == (format == Format::dense ? Format::dense : Format::csr));
    check_sparse(sum, joined(scaled(a, alpha), scaled(b, beta)));
  }
  const auto m = matrix_of<T>(a), poisoned = matrix_of<T>(scaled(a, not_a_number));
  check_sparse(add(2, m, 1, matrix_of<T>(a)), scaled(a, 3));
  check_sparse(add(2, m, 0, poisoned), scaled(a, 2));
  check_sparse(add(1, LocalMatrix<T>(41, 53, tested()), -1, m), scaled(a, -1));
  CHECK(error_of([&] { static_cast<void>(add(1, m, 1, LocalMatrix<T>(41, 52, tested()))); }) ==
        "a 41 x 53 matrix cannot be added to a 41 x 52 one");
}

SCALAR_TEST_CASE("Rows and columns are scaled in place, in every format", "[algebra]") {
  using T = TestType;
  Random random(is_complex<T>);
  const Triplets a = random.by_rows(37, 44, [&](Index i) { return i % 9 == 0 ? 30 : random.below(5); });
  const Numbers left = random.numbers(37), right = random.numbers(44);
  for (const Format format : all_formats) {
    CAPTURE(format);
    auto m = matrix_of<T>(a);
    m.convert_to(format, {.block_size = 3});
    const auto follower = m.share_matrix();
    check_product(*follower, a, 1, Transpose::plain);
    scale_rows(vector_of<T>(left), m);
    check_sparse(m, scaled(a, left, Numbers(44, 1)));
    scale_columns(vector_of<T>(right), m);
    scale_rows_and_columns(vector_of<T>(left), vector_of<T>(right), m);
    CHECK(m.format() == format);
    check_product(*follower, scaled(scaled(a, left, right), left, right), 1, Transpose::plain);
    CHECK(error_of([&] { scale_rows(vector_of<T>(right), m); }) ==
          "there are 44 factors for the 37 rows of the matrix");
  }
}

}  // namespace krylith::testing
