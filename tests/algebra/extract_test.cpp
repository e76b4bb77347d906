#include "krylith/base/algebra/extract.hpp"

#include "krylith/base/algebra/index_lists.hpp"
#include "reference.hpp"

namespace krylith::testing {

SCALAR_TEST_CASE("A submatrix takes rows and columns in any order, from every format", "[algebra]") {
  Random random(is_complex<TestType>);
  for (const Index longest : {9, 128, 200}) {
    const Triplets a =
        random.by_rows(60, 230, [&](Index i) { return i == 7 ? longest : random.below(longest); });
    std::vector<Index> rows = {7, 59, 7}, cols = shuffled(230, random);
    for (int k = 0; k < 70; ++k) rows.push_back(random.below(60));
    for (const Index kept : {230, 101, 0}) {
      cols.resize(kept);
      for (const Format format : all_formats) {
        CAPTURE(longest, kept, format);
        if (longest > 9 && format != Format::csr) continue;
        check_sparse(submatrix(matrix_of<TestType>(a, format), array_of(rows), array_of(cols)),
                     picked(a, rows, cols));
      }
    }
    check_sparse(submatrix(matrix_of<TestType>(a), {}, array_of<Index>({3})), {0, 1});
  }
}

SCALAR_TEST_CASE("A permutation moves rows and columns alike", "[algebra]") {
  Random random(is_complex<TestType>);
  for (const Index n : {0, 1, 2100}) {
    const Triplets a = random.sparse(n, n, 4);
    const std::vector<Index> order = shuffled(n, random);
    check_sparse(permute(matrix_of<TestType>(a), array_of(order)), picked(a, order, order));
  }
}

SCALAR_TEST_CASE("Rectangles and triangles are cut out of any shape", "[algebra]") {
  Random random(is_complex<TestType>);
  for (const auto& [rows, cols] : {std::pair(50, 50), {30, 70}, {70, 30}, {0, 4}, {4, 0}}) {
    CAPTURE(rows, cols);
    const Triplets a = random.sparse(rows, cols, 25);
    const auto m = matrix_of<TestType>(a, Format::ell);
    check_sparse(lower_triangle(m), filtered(a, [](auto e) { return e.col <= e.row; }));
    check_sparse(upper_triangle(m), filtered(a, [](auto e) { return e.col >= e.row; }));
    check_sparse(lower_triangle(m, WithDiagonal::no), filtered(a, [](auto e) { return e.col < e.row; }));
    check_sparse(upper_triangle(m, WithDiagonal::no), filtered(a, [](auto e) { return e.col > e.row; }));
    std::vector<Index> some_rows(rows / 2), some_cols(cols / 3);
    std::iota(some_rows.begin(), some_rows.end(), rows / 3);
    std::iota(some_cols.begin(), some_cols.end(), cols / 2);
    check_sparse(submatrix(m, rows / 3, cols / 2, rows / 2, cols / 3), picked(a, some_rows, some_cols));
    check_sparse(submatrix(m, 0, 0, rows, cols), a);
    check_sparse(submatrix(m, 0, 0, rows, 0), {rows, 0});
  }
}

SCALAR_TEST_CASE("Small entries are dropped, but neither the diagonal nor NaN", "[algebra]") {
  Random random(is_complex<TestType>);
  const Triplets a = random.stencil({9, 8}, 5, Coefficients::general);
  const double threshold = is_complex<TestType> ? 1.1 : 0.75;
  check_sparse(drop_small(matrix_of<TestType>(a), threshold),
               filtered(a, [&](auto e) { return e.row == e.col || std::abs(e.value) > threshold; }));
  CHECK(drop_small(matrix_of<TestType>({2, 2, {{0, 0, 0}, {0, 1, 0}, {1, 0, not_a_number}}})).nonzeros() ==
        2);
}

TEST_CASE("Indices of 64 bits are narrowed, unless one is too large", "[algebra]") {
  const Array<Count> wide = array_of<Count>({1, 0, max_index + 1});
  CHECK(narrowed("list", wide, 1).to_vector() == std::vector<Index>{0, -1, max_index});
  CHECK(error_of([&] { narrowed("list", wide); }).starts_with("list[2] is 2147483648"));
}

TEST_CASE("Bad lists and ranges are named", "[algebra]") {
  const auto a = matrix_of<double>(laplacian({2, 2}));
  const auto list = [](std::vector<Index> indices) { return array_of(std::move(indices)); };
  const auto message = [](auto call) { return error_of([&] { static_cast<void>(call()); }); };
  CHECK(message([&] { return submatrix(a, list({0, 4}), list({0})); }).starts_with("rows[1] is 4"));
  CHECK(message([&] { return submatrix(a, list({0}), list({-1})); }).starts_with("cols[0] is -1"));
  CHECK(message([&] { return permute(a, list({0, 2, 1, 2})); }).ends_with("lists 2 more than once"));
  CHECK(message([&] { return permute(a, list({0, 1})); }).ends_with("should have 4"));
  CHECK(message([&] { return submatrix(a, 1, 0, 4, 4); }).ends_with("starts at (1, 0)"));
  CHECK(message([&] { return submatrix(a, 0, -1, 1, 1); }).ends_with("starts at (0, -1)"));
  CHECK(message([&] { return drop_small(a, not_a_number); }).starts_with("the threshold"));
  if (!tested()->is_host())
    CHECK(message([&] { return permute(a, std::vector{0, 1, 2, 3}); }).ends_with("to the same one"));
}

}  // namespace krylith::testing
