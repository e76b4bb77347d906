// Products in every format. Tuned kernels choose their path by size and structure, hence the large ones.
#include <map>

#include "../support/support.hpp"

namespace krylith::testing {
namespace {

/// Checks CSR, what optimize() makes of it, and then the other formats that suit the matrix.
template <class T>
void check_large(const Triplets& reference, const std::string& layout, const std::vector<Format>& formats) {
  LocalMatrix<T> a = matrix_of<T>(reference);
  check_product(a, reference);
  check_fused_product(a, reference);
  a.optimize();
  CHECK(a.layout().substr(0, layout.size()) == layout);
  check_product(a, reference, 2);
  check_fused_product(a, reference);
  check_containment(a, reference);
  for (const Format format : formats) {
    a.convert_to(format);
    check_product(a, reference);
    check_fused_product(a, reference);
  }
}

}  // namespace

SCALAR_TEST_CASE("Every format multiplies square, rectangular and empty matrices", "[products]") {
  Random random(is_complex<TestType>);
  const std::pair<Index, Index> shapes[] = {{67, 67}, {131, 23}, {19, 150}, {1, 1}, {1, 40},
                                            {40, 1},  {0, 0},    {0, 5},    {5, 0}};
  for (const auto& [rows, cols] : shapes) {
    const Triplets reference = random.sparse(rows, cols);
    for (const Format format : all_formats) {
      const auto a = matrix_of<TestType>(reference, format);
      check_all_products(a, reference);
      check_fused_product(a, reference);
    }
  }
}

SCALAR_TEST_CASE("A matrix with no entries keeps its shape and gives zero", "[products]") {
  for (const Format format : all_formats) {
    LocalMatrix<TestType> a(7, 4, tested());
    a.convert_to(format);
    a.optimize();
    CHECK(a.nonzeros() == 0);
    check_entries(a, {7, 4});
    check_all_products(a, {7, 4});
  }
}

SCALAR_TEST_CASE("BCSR multiplies with block sizes that do not divide the shape", "[products]") {
  const Triplets reference = Random(is_complex<TestType>).sparse(101, 83);
  for (const int size : {1, 2, 3, 4, 5, 6, 7, 8, 32}) {
    CAPTURE(size);
    auto a = matrix_of<TestType>(reference);
    a.convert_to(Format::bcsr, {.block_size = size});
    CHECK(a.template arrays<Bcsr>().block_size == size);
    check_entries(a, reference);
    check_all_products(a, reference);
    check_fused_product(a, reference);
  }
}

SCALAR_TEST_CASE("A NaN in x reaches only the rows that have its column", "[products]") {
  const Triplets reference = Random(is_complex<TestType>).sparse(300, 200);
  for (const Format format : {Format::csr, Format::coo, Format::ell, Format::hyb}) {
    check_containment(matrix_of<TestType>(reference, format), reference);
  }
}

TEST_CASE("Blocks of many widths are multiplied in every format", "[products]") {
  const Triplets reference = Random().sparse(45, 39);
  for (const Format format : all_formats) {
    const auto a = matrix_of<double>(reference, format);
    for (const Index vectors : {2, 4, 5, 8, 17}) check_product(a, reference, vectors);
  }
}

TEST_CASE("An empty y is given the shape and backend of the product", "[products]") {
  const auto a = matrix_of<double>(Random().sparse(6, 4));
  LocalVector<double> y, z;
  a.apply(LocalVector<double>::zeros(4, 3, tested()), y);
  a.apply(y, z, Transpose::plain);
  CHECK((y.rows() == 6 && y.columns() == 3 && y.backend() == tested()));
  CHECK((z.rows() == 4 && z.columns() == 3 && z.backend() == tested()));
}

TEST_CASE("A product refuses operands of the wrong shape and leaves y as it was", "[products]") {
  const auto a = matrix_of<double>(Random().sparse(6, 4));
  LocalVector<double> four(4, 1.0, tested()), five(5, 1.0, tested()), six(6, 1.0, tested());
  CHECK_THAT(error_of([&] { a.apply(five, six); }), ContainsSubstring("5"));
  CHECK_THAT(error_of([&] { a.apply(four, five); }), ContainsSubstring("5"));
  CHECK_THROWS_AS(a.apply(four, six, Transpose::plain), InvalidArgument);
  CHECK_THROWS_AS(a.apply_add(2, LocalVector<double>::zeros(4, 2, tested()), six), InvalidArgument);
  CHECK(numbers_of(five) == Numbers(5, 1));
  CHECK(numbers_of(six) == Numbers(6, 1));
}

TEST_CASE("A product refuses an x and a y that overlap", "[products]") {
  const auto a = matrix_of<double>(laplacian({2, 2}));
  const auto memory = array_of(std::vector<double>(8, 1.0));
  LocalVector<double> x(memory.slice(0, 4)), overlapping(memory.slice(3, 4)), adjacent(memory.slice(4, 4));
  CHECK_THROWS_AS(a.apply(x, x), InvalidArgument);
  CHECK_THROWS_AS(a.apply_add(1, x, overlapping), InvalidArgument);
  CHECK_THROWS_AS(a.apply(overlapping, x, Transpose::conjugate), InvalidArgument);
  a.apply(x, adjacent);
  CHECK(memory.to_vector() == std::vector<double>{1, 1, 1, 1, 2, 2, 2, 2});
}

SCALAR_TEST_CASE("Stencils get a layout without indices", "[large]") {
  const std::pair<Grid, int> stencils[] = {{{613, 499}, 5}, {{67, 64, 48}, 7}, {{43, 41, 39}, 27}};
  for (const auto& [grid, points] : stencils) {
    for (const auto kind : {Coefficients::constant, Coefficients::symmetric, Coefficients::general}) {
      INFO(points << " points, coefficients " << static_cast<int>(kind));
      const auto formats =
          kind == Coefficients::general ? std::vector{Format::dia, Format::ell} : std::vector<Format>{};
      check_large<TestType>(Random(is_complex<TestType>).stencil(grid, points, kind), "stencil", formats);
    }
  }
}

SCALAR_TEST_CASE("One odd entry in a constant or symmetric stencil is kept", "[large]") {
  for (const auto kind : {Coefficients::constant, Coefficients::symmetric, Coefficients::hermitian}) {
    Triplets reference = Random(is_complex<TestType>).stencil({301, 233}, 5, kind);
    reference.entries[123456].value = 3;
    reference.entries.erase(reference.entries.begin() + 234567);
    check_large<TestType>(reference, "stencil", {});
  }
}

SCALAR_TEST_CASE("Locally numbered meshes get a layout of tiles", "[large]") {
  for (const int unknowns : {1, 2, 3}) {
    CAPTURE(unknowns);
    const Triplets reference = Random(is_complex<TestType>).mesh(300'007 / unknowns, unknowns);
    check_large<TestType>(reference, "tiles", {unknowns == 1 ? Format::hyb : Format::bcsr});
  }
}

SCALAR_TEST_CASE("A few very long rows among short ones are multiplied", "[large]") {
  constexpr Index n = 200'003;
  const std::map<Index, Index> long_rows = {{0, 3000},         {1, 200'000},  {2, 1793},      {777, 7001},
                                            {100'000, 65'537}, {n - 2, 4096}, {n - 1, 30'011}};
  Random random(is_complex<TestType>);
  const Triplets reference = random.by_rows(n, n, [&](Index i) {
    return long_rows.contains(i) ? long_rows.at(i) : 2500 / (1 + random.below(2500)) / 2;
  });
  check_large<TestType>(reference, "", {Format::coo, Format::hyb});
  check_product(matrix_of<TestType>(reference), reference, 1, Transpose::conjugate);
}

SCALAR_TEST_CASE("On a device, scattered matrices get a layout that sweeps along x", "[large]") {
  constexpr Index n = 140'003;
  Random random(is_complex<TestType>);
  const Triplets reference = random.by_rows(n, n, [&](Index i) {
    return i % 50'000 == 7 ? 9000 : i % 97 == 0 ? 70 : random.below(24);
  });
  check_large<TestType>(reference, tested()->is_host() || sizeof(TestType) > 8 ? "csr" : "sweep", {});
}

SCALAR_TEST_CASE("Long runs of empty rows give zeros", "[large]") {
  Random random(is_complex<TestType>);
  const Triplets reference = random.by_rows(
      250'001, 9973, [&](Index i) { return i / 20'000 % 3 == 1 && i % 7 == 0 ? random.below(30) : 0; });
  check_large<TestType>(reference, "", {Format::coo, Format::hyb});
}

SCALAR_TEST_CASE("Rows that are all long are multiplied", "[large]") {
  Random random(is_complex<TestType>);
  for (const Index length : {40, 300, 2000}) {
    CAPTURE(length);
    const Triplets reference =
        random.by_rows(1'000'000 / length + 1, 50'021, [&](Index) { return length - 3 + random.below(7); });
    check_large<TestType>(reference, "", {Format::coo, Format::ell});
  }
}

SCALAR_TEST_CASE("BCSR multiplies large matrices of full blocks", "[large]") {
  for (const int size : {4, 5, 6, 8}) {
    Triplets reference = Random(is_complex<TestType>).mesh(20'000 / size, size);
    --reference.rows, --reference.cols;
    std::erase_if(reference.entries,
                  [&](const Entry& e) { return std::max(e.row, e.col) == reference.rows; });
    auto a = matrix_of<TestType>(reference);
    a.convert_to(Format::bcsr, {.block_size = size});
    check_product(a, reference, 2);
    check_fused_product(a, reference);
  }
}

SCALAR_TEST_CASE("Wide, tall and square dense matrices are multiplied", "[large]") {
  const std::pair<Index, Index> shapes[] = {{5, 60'001}, {60'001, 5}, {601, 599}};
  for (const auto& [rows, cols] : shapes) {
    const Triplets reference =
        Random(is_complex<TestType>).by_rows(rows, cols, [](Index) { return max_index; });
    const auto a = matrix_of<TestType>(reference, Format::dense);
    check_all_products(a, reference);
    check_fused_product(a, reference);
  }
}

}  // namespace krylith::testing
