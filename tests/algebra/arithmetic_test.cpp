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
  auto updated = matrix_of<T>(a, Format::ell);
  updated -= m + matrix_of<T>(b);
  CHECK(updated.format() == Format::ell);
  check_sparse(updated, joined(scaled(a, 0), scaled(b, -1)));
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
          "there are 44 values for the 37 rows of the matrix");
  }
}

SCALAR_TEST_CASE("The diagonal and the other entries are scaled and shifted apart", "[algebra]") {
  using T = TestType;
  Random random(is_complex<T>);
  const Number number = random.number();
  const Triplets full = random.stencil({5, 4}, 5, Coefficients::general), holed = random.sparse(23, 17);
  for (const Triplets& a : {full, holed}) {
    for (const Entries part : {Entries::all, Entries::diagonal, Entries::off_diagonal}) {
      const auto in_part = [&](auto e) {
        return part == Entries::all || (e.row == e.col) == (part == Entries::diagonal);
      };
      for (const Format format : all_formats) {
        CAPTURE(a.rows, part, format);
        auto m = matrix_of<T>(a, format);
        const auto follower = m.share_matrix();
        scale_entries(scalar<T>(number), m, part);
        Triplets expected = joined(a, scaled(filtered(a, in_part), number - 1.0));
        check_sparse(*follower, expected);

        shift_entries(3, m, part);
        const EntryMap present = entry_map(a);
        for (Index k = 0; k < a.rows * a.cols; ++k) {
          const Entry e{k / a.cols, k % a.cols, 3};
          if (in_part(e) &&
              (part == Entries::diagonal || format == Format::dense || present.contains({e.row, e.col})))
            expected.entries.push_back(e);
        }
        CHECK(m.format() == format);
        check_sparse(*follower, expected);
      }
    }
  }
}

TEST_CASE("A view is shifted in place, unless an entry is stored in pieces", "[algebra]") {
  const auto view = [](const auto& array) { return array.view(array.data(), array.size(), tested()); };
  const Triplets unsorted{2, 2, {{0, 1, 5}, {0, 0, 1}, {1, 1, 2}}},
      split = joined(unsorted, {2, 2, {{1, 1, 4}}});
  for (const Entries part : {Entries::all, Entries::diagonal}) {
    const double other = part == Entries::all ? 15 : 5;
    const Csr<double> own = csr_of<double>(unsorted), pieces = csr_of<double>(split);
    LocalMatrix<double> a(own.map<double>(view)), b(pieces.map<double>(view));
    shift_entries(10, a, part), shift_entries(10, b, part);
    CHECK(own.values.to_vector() == std::vector<double>{other, 11, 12});
    check_sparse(b, {2, 2, {{0, 0, 11}, {0, 1, other}, {1, 1, 16}}});
  }
}

SCALAR_TEST_CASE("The diagonal is inverted, or its first zero named", "[algebra]") {
  const Triplets a = Random(is_complex<TestType>).stencil({5, 4}, 5, Coefficients::general);
  Numbers inverses;
  for (const Entry& entry : filtered(a, [](auto e) { return e.row == e.col; }).entries)
    inverses.push_back(1.0 / entry.value);
  CHECK(relative_error(numbers_of(inverse_diagonal(matrix_of<TestType>(a))), inverses) <
        8 * epsilon<TestType>);
  const auto holed = matrix_of<TestType>(filtered(a, [](auto e) { return e.row % 10 != 7; }));
  CHECK(error_of<SingularMatrix>([&] {
          static_cast<void>(inverse_diagonal(holed));
        }).starts_with("the diagonal entry of row 7 "));
}

}  // namespace krylith::testing
