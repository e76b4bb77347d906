// Conversions between formats, and what a matrix says about itself in each.
#include "../support/support.hpp"

namespace krylith::testing {
namespace {

bool is_padded_with_zeros(Format format) {
  return format == Format::dense || format == Format::dia || format == Format::bcsr;
}

template <class T>
bool is_sorted_without_repeats(const Csr<T>& a) {
  const std::vector<Count> offsets = a.row_offsets.to_vector();
  const std::vector<Index> columns = a.columns.to_vector();
  for (Index i = 0; i < a.rows; ++i) {
    for (Count k = offsets[i] + 1; k < offsets[i + 1]; ++k) {
      if (columns[k - 1] >= columns[k]) return false;
    }
  }
  return true;
}

}  // namespace

SCALAR_TEST_CASE("All 64 conversions keep every entry and stay on their backend", "[conversions]") {
  Random random(is_complex<TestType>);
  const auto uneven = [&](Index i) { return i % 13 == 5 ? 31 : random.below(5); };  // HYB gets both parts.
  for (const Triplets& reference :
       {random.by_rows(53, 37, uneven), random.sparse(9, 70), Triplets{3, 0}, Triplets{0, 3}}) {
    for (const Format from : all_formats) {
      for (const Format to : all_formats) {
        CAPTURE(from, to);
        auto a = matrix_of<TestType>(reference, from);
        a.convert_to(to);
        CHECK((a.format() == to && a.layout() == to_string(to) && a.backend() == tested()));
        CHECK(a.nonzeros() == std::ssize(reference.entries));
        check_entries(a, reference);
      }
    }
  }
}

SCALAR_TEST_CASE("Unsorted rows are sorted and repeats are summed", "[conversions]") {
  Random random(is_complex<TestType>);
  const Triplets reference = random.sparse(90, 70, 50), raw = random.unassembled(reference);
  const LocalMatrix<TestType> from_csr(csr_of<TestType>(raw)), from_coo(coo_of<TestType>(raw));
  for (const auto* a : {&from_csr, &from_coo}) {
    check_entries(*a, reference);
    check_all_products(*a, reference);
    CHECK(is_sorted_without_repeats(a->to_csr()));
  }
}

TEST_CASE("Large unassembled matrices with very long rows are sorted", "[large]") {
  Random random;
  const Triplets reference =
      random.by_rows(50'021, 70'001, [&](Index i) { return i % 5000 == 1 ? 40 + i : random.below(12); });
  const Triplets raw = random.unassembled(reference);
  const LocalMatrix<double> from_csr(csr_of<double>(raw)), from_coo(coo_of<double>(raw));
  for (const auto* a : {&from_csr, &from_coo}) {
    check_product(*a, reference);
    CHECK(is_sorted_without_repeats(a->to_csr()));
  }
}

TEST_CASE("A large matrix comes back from each sparse format bit for bit", "[large]") {
  const Triplets reference = Random().stencil({53, 47, 41}, 7, Coefficients::general);
  const Csr<double> original = csr_of<double>(reference);
  for (const Format format :
       {Format::coo, Format::ell, Format::hyb, Format::dia, Format::bcsr, Format::mcsr}) {
    CAPTURE(format);
    auto a = matrix_of<double>(reference);
    a.convert_to(format, {.block_size = 3});
    const Csr<double> back = a.to_csr();
    CHECK((back.row_offsets.to_vector() == original.row_offsets.to_vector()));
    CHECK((back.columns.to_vector() == original.columns.to_vector()));
    CHECK((back.values.to_vector() == original.values.to_vector()));
  }
}

TEST_CASE("Explicit zeros count as entries, except where zeros are padding", "[conversions]") {
  const Triplets reference{3, 3, {{0, 0, 1}, {0, 2, 0}, {1, 1, 2}, {1, 1, -2}, {2, 1, 3}}};
  for (const Format format : all_formats) {
    CAPTURE(format);
    const auto a = matrix_of<double>(reference, format);
    CHECK(a.nonzeros() == (is_padded_with_zeros(format) ? 2 : format == Format::mcsr ? 3 : 4));
    CHECK(a.to_csr().values.size() == a.nonzeros());
  }
}

TEST_CASE("A conversion that would be mostly padding is refused, and the matrix stays", "[conversions]") {
  constexpr Index n = 20'000;
  const Triplets reference = Random().by_rows(n, n, [](Index i) { return i == 7 ? n : 2; });
  for (const Format from : {Format::csr, Format::coo, Format::hyb}) {
    auto a = matrix_of<double>(reference, from);
    for (const Format to : {Format::dense, Format::ell, Format::dia, Format::bcsr}) {
      CAPTURE(from, to);
      CHECK_THROWS_AS(a.convert_to(to, {.block_size = 16}), ConversionRefused);
      CHECK(a.format() == from);
    }
    check_product(a, reference);
  }
}

TEST_CASE("The caller may allow more padding", "[conversions]") {
  const Triplets reference = Random().by_rows(2000, 2000, [](Index i) { return i == 7 ? 100 : 1; });
  auto a = matrix_of<double>(reference);
  CHECK_THAT(error_of<ConversionRefused>([&] { a.convert_to(Format::ell); }), ContainsSubstring("max_fill"));
  a.convert_to(Format::ell, {.max_fill = 60});
  CHECK(a.arrays<Ell>().width == 100);
  check_product(a, reference);
}

TEST_CASE("BCSR finds the size of full blocks, and refuses sizes out of range", "[conversions]") {
  for (const int size : {1, 2, 3, 4}) {
    CHECK(matrix_of<double>(Random().mesh(500, size), Format::bcsr).arrays<Bcsr>().block_size == size);
  }
  auto a = matrix_of<double>(laplacian({4, 4}));
  CHECK_THROWS_AS(a.convert_to(Format::bcsr, {.block_size = 33}), InvalidArgument);
  CHECK_THROWS_AS(a.convert_to(Format::bcsr, {.block_size = -1}), InvalidArgument);
  a.convert_to(Format::bcsr, {.block_size = 2});
  a.convert_to(Format::bcsr, {.block_size = 3});
  CHECK(a.arrays<Bcsr>().block_size == 3);
  check_entries(a, laplacian({4, 4}));
}

TEST_CASE("Optimizing reads fewer bytes and keeps the format and its arrays", "[conversions]") {
  const Triplets reference = laplacian({150, 140});
  auto a = matrix_of<double>(reference);
  const double* values = a.arrays<Csr>().values.data();
  const Count bytes = a.product_bytes();
  a.optimize();
  CHECK(a.product_bytes() < bytes / 2);
  CHECK(a.arrays<Csr>().values.data() == values);
  check_all_products(a, reference);
  a.convert_to(Format::csr);
  CHECK(a.layout() == "csr");
}

SCALAR_TEST_CASE("Every format gives its diagonal and norm, and can be scaled", "[conversions]") {
  Random random(is_complex<TestType>);
  const Triplets reference = random.sparse(30, 30, 20);
  Numbers diagonal(30);
  for (const auto& [i, j, value] : reference.entries) diagonal[i] += i == j ? value : 0;
  const Number factor = random.number();
  for (const Format format : all_formats) {
    CAPTURE(format);
    auto a = matrix_of<TestType>(reference, format);
    CHECK(relative_error(numbers_of(a.diagonal()), diagonal) <= epsilon<TestType>);
    CHECK(std::abs(a.frobenius_norm() / norm(dense(reference)) - 1) <= 16 * epsilon<TestType>);
    check_product(a, reference, 1, Transpose::plain);  // The transpose that this keeps must follow.
    a.scale(scalar<TestType>(factor));
    check_all_products(a, scaled(reference, factor));
  }
}

TEST_CASE("A Hermitian matrix is told from a symmetric one, up to rounding", "[conversions]") {
  const auto is_hermitian = [](const Triplets& a) { return matrix_of<ComplexDouble>(a).is_hermitian(); };
  Triplets a = Random(true).stencil({7, 6}, 5, Coefficients::hermitian);
  for (const Format format : all_formats) CHECK(matrix_of<ComplexDouble>(a, format).is_hermitian());
  a.entries[1].value *= 1 + 4e-16;
  CHECK(is_hermitian(a));
  a.entries[1].value *= 1 + 1e-9;
  CHECK(!is_hermitian(a));
  CHECK(!is_hermitian(Random(true).stencil({7, 6}, 5, Coefficients::symmetric)));
  CHECK(!is_hermitian({2, 2, {{0, 0, 1}, {1, 0, 1}, {1, 1, 1}}}));
  CHECK(!is_hermitian({2, 3, {{0, 0, 1}}}));
}

}  // namespace krylith::testing
