// Raw arrays that a caller hands over, views or takes back.
#include "../support/support.hpp"

namespace krylith::testing {
namespace {

Array<Index> indices(std::vector<Index> list) { return array_of(std::move(list)); }
Array<Count> wide(std::vector<Count> list) { return array_of(std::move(list)); }
Array<double> values(std::vector<double> list) { return array_of(std::move(list)); }

template <class T>
Array<T> view_of(const Array<T>& owner) {
  return Array<T>::view(owner.data(), owner.size(), owner.backend());
}

/// 1 0 2 0 0
/// 0 0 0 0 0
/// 0 3 0 4 5
Triplets example() { return {3, 5, {{0, 0, 1}, {0, 2, 2}, {2, 1, 3}, {2, 3, 4}, {2, 4, 5}}}; }

/// The example in each format. NaN stands where the documentation says that a value is ignored.
std::vector<MatrixArrays<double>> example_arrays() {
  constexpr double no = not_a_number;
  const auto blocks = [] {
    return values({2, 0, 0, 0, 1, 0, 0, 0, 0, 3, no, no, 5, no, no, no, 0, 4, no, no});
  };
  return {
      Dense<double>{3, 5, values({1, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 3, 0, 4, 5})},
      Csr<double>{3, 5, indices({0, 2, 2, 5}), indices({0, 2, 1, 3, 4}), values({1, 2, 3, 4, 5})},
      Csr<double>{3, 5, wide({0, 2, 2, 6}), indices({2, 0, 4, 1, 3, 4}), values({2, 1, 1, 3, 4, 4})},
      Coo<double>{3, 5, indices({0, 0, 2, 2, 2}), indices({0, 2, 1, 3, 4}), values({1, 2, 3, 4, 5})},
      Coo<double>{3, 5, indices({2, 0, 2, 2, 0, 2}), indices({4, 2, 3, 1, 0, 4}), values({1, 2, 4, 3, 1, 4})},
      Ell<double>{3, 5, 3, indices({2, -1, 4, -1, -1, 1, 0, -1, 3}), values({2, no, 5, no, no, 3, 1, no, 4})},
      Hyb<double>{{3, 5, 1, indices({2, -1, 4}), values({2, no, 1})},
                  {3, 5, indices({2, 0, 2, 2}), indices({3, 0, 4, 1}), values({4, 1, 4, 3})}},
      Dia<double>{3, 5, indices({2, -1, 0, 1, 4}), values({2, 0, 5, no, 0, 3, 1, 0, 0, 0, 0, 4, 0, no, no})},
      Bcsr<double>{3, 5, 2, indices({0, 2, 5}), indices({1, 0, 0, 2, 1}), blocks()},
      Bcsr<double>{3, 5, 2, wide({0, 2, 5}), indices({1, 0, 0, 2, 1}), blocks()},
      Mcsr<double>{3, 5, values({1, 0, 0}), wide({0, 1, 1, 4}), indices({2, 4, 1, 3}), values({2, 5, 3, 4})},
  };
}

MatrixArrays<double> view_of(const MatrixArrays<double>& owner) {
  const auto view = [](const auto& array) { return view_of(array); };
  return std::visit([&](const auto& a) -> MatrixArrays<double> { return a.template map<double>(view); },
                    owner);
}

std::string refusal(const MatrixArrays<double>& arrays) {
  return error_of([&] { const LocalMatrix<double> a(arrays); });
}

}  // namespace

TEST_CASE("Arrays in each documented layout are taken over or viewed", "[objects]") {
  const bool viewed = GENERATE(false, true);
  for (int k = 0; const MatrixArrays<double>& arrays : example_arrays()) {
    CAPTURE(viewed, k++);
    const LocalMatrix<double> a(viewed ? view_of(arrays) : arrays);
    CHECK((a.format() == static_cast<Format>(arrays.index()) && a.backend() == tested()));
    CHECK(a.nonzeros() == 5);
    CHECK(std::abs(a.frobenius_norm() - std::sqrt(55.0)) < 1e-14);
    check_all_products(a, example());
    for (const Format format : all_formats) {
      LocalMatrix<double> converted = a.clone();
      converted.convert_to(format);
      check_entries(converted, example());
    }
  }
}

TEST_CASE("Invalid arrays are refused with the cause", "[objects]") {
  const auto two = indices({0, 1}), offsets = indices({0, 1, 2});
  const auto ones = values({1, 1}), four = values({1, 1, 1, 1});
  const std::pair<MatrixArrays<double>, const char*> cases[] = {
      {Dense<double>{2, 2, ones}, "values"},
      {Dense<double>{-1, -2, ones}, "-1"},
      {Csr<double>{2, -7, offsets, two, ones}, "-7"},
      {Csr<double>{3, 2, offsets, two, ones}, "offsets"},
      {Csr<double>{2, 2, indices({1, 2, 3}), two, ones}, "offsets"},
      {Csr<double>{2, 2, indices({0, 1, 1}), two, ones}, "offsets"},
      {Csr<double>{3, 2, indices({0, 2, 1, 2}), two, ones}, "offsets"},
      {Csr<double>{2, 2, wide({0, Count{1} << 40, 2}), two, ones}, "offsets"},
      {Csr<double>{2, 2, offsets, indices({0, 2}), ones}, "column"},
      {Csr<double>{2, 2, offsets, indices({-1, 0}), ones}, "-1"},
      {Csr<double>{2, 2, offsets, two, four}, "values"},
      {Coo<double>{2, 2, indices({0, 9}), two, ones}, "9"},
      {Coo<double>{2, 2, two, indices({0, -9}), ones}, "-9"},
      {Coo<double>{2, 2, offsets, two, ones}, "row"},
      {Ell<double>{2, 2, 1, indices({0, -2}), ones}, "-2"},
      {Ell<double>{2, 2, 2, two, four}, "column"},
      {Ell<double>{2, 2, 1, two, four}, "values"},
      {Hyb<double>{{2, 2, 1, two, ones}, {2, 3, two, two, ones}}, "shape"},
      {Hyb<double>{{2, 2, 1, two, ones}, {2, 2, two, indices({0, 9}), ones}}, "9"},
      {Dia<double>{2, 2, two, ones}, "values"},
      {Mcsr<double>{2, 2, four, offsets, two, ones}, "diagonal"},
      {Mcsr<double>{2, 2, ones, offsets, indices({1, 2}), ones}, "column"},
      {Bcsr<double>{2, 2, 0, offsets, two, ones}, "block"},
      {Bcsr<double>{2, 2, 33, offsets, two, ones}, "33"},
      {Bcsr<double>{2, 2, 2, two, indices({1}), four}, "column"},
      {Bcsr<double>{2, 2, 2, two, indices({0}), ones}, "values"},
      {Bcsr<double>{3, 2, 2, two, indices({0}), four}, "offsets"},
      {Csr<double>{2, 2, offsets, two, ones.clone(make_backend("emulated"))}, "backend"},
  };
  for (int k = 0; const auto& [arrays, cause] : cases) {
    CAPTURE(k++);
    CHECK_THAT(refusal(arrays), ContainsSubstring(cause));
  }
}

SCALAR_TEST_CASE("Offsets of 64 bits work in products and conversions", "[objects]") {
  const Triplets reference = Random(is_complex<TestType>).mesh(150, 2);
  Csr<TestType> arrays = csr_of<TestType>(reference);
  arrays.row_offsets = wide(arrays.row_offsets.to_vector());
  for (const Format format : all_formats) {
    LocalMatrix<TestType> a(arrays);
    a.convert_to(format, {.max_fill = 1e6});
    check_all_products(a, reference);
  }
}

TEST_CASE("A large matrix with offsets of 64 bits is multiplied and optimized", "[large]") {
  for (const Triplets& reference : {Random().mesh(100'003, 3), laplacian({333, 301})}) {
    Csr<double> arrays = csr_of<double>(reference);
    arrays.row_offsets = wide(arrays.row_offsets.to_vector());
    LocalMatrix<double> a(arrays);
    check_fused_product(a, reference);
    a.optimize();
    check_fused_product(a, reference);
  }
}

TEST_CASE("A view leaves the caller's arrays alone, and follows new values", "[objects]") {
  Random random;
  const Triplets sorted = laplacian({90, 80});
  const Triplets reference = GENERATE(false, true) ? random.unassembled(sorted) : sorted;
  const bool as_coo = GENERATE(false, true);
  const Csr<double> csr = csr_of<double>(reference);
  const Coo<double> coo = coo_of<double>(reference);
  const Array<Index> columns = as_coo ? coo.columns : csr.columns;
  const Array<double> entries = as_coo ? coo.values : csr.values;
  const std::vector<Index> old_columns = columns.to_vector();
  const std::vector<double> old_entries = entries.to_vector();

  LocalMatrix<double> a(view_of(as_coo ? MatrixArrays<double>(coo) : csr));
  a.optimize();
  check_all_products(a, reference);
  CHECK((columns.to_vector() == old_columns && entries.to_vector() == old_entries));

  LocalVector<double>(entries).scale(-2);
  a.values_changed();
  check_all_products(a, scaled(reference, -2));
  CHECK(numbers_of(a.diagonal()) == Numbers(a.rows(), -8));
  a.scale(-0.5);
  CHECK((entries.to_vector() == old_entries));
  check_all_products(a, reference);
}

TEST_CASE("A view of arrays that start at any address is multiplied", "[objects]") {
  const Triplets reference = Random().sparse(3000, 2500, 20);
  const auto shifted = [](const auto& array) {
    auto padded = array.to_vector();
    padded.insert(padded.begin(), 0);
    return array_of(std::move(padded)).slice(1, array.size());
  };
  check_all_products(LocalMatrix<float>(csr_of<float>(reference).map<float>(shifted)), reference);
  const auto ell = matrix_of<double>(reference, Format::ell);
  check_all_products(LocalMatrix<double>(ell.arrays<Ell>().map<double>(shifted)), reference);
}

TEST_CASE("Adopted memory is used in place and released once, by its last owner", "[objects]") {
  Csr<double> arrays = csr_of<double>(example());
  const Array<double> memory = arrays.values;
  std::vector<double*> released;
  arrays.values = Array<double>::adopt(
      memory.data(), 5, [&](double* data) { released.push_back(data); }, tested());
  LocalMatrix<double> a(std::move(arrays));
  CHECK_THAT(error_of([&] { static_cast<void>(a.release<Ell>()); }), ContainsSubstring("csr"));
  check_product(a, example());
  {
    const Csr<double> back = a.release<Csr>();
    CHECK((back.values.data() == memory.data() && back.rows == 3 && back.cols == 5));
    CHECK((a.rows() == 0 && a.cols() == 0 && a.backend() == tested()));
    CHECK(released.empty());
  }
  CHECK(released == std::vector{memory.data()});
}

TEST_CASE("A vector writes through a view but not through a copy", "[objects]") {
  const Array<double> mine = values({1, 2, 3});
  LocalVector<double> view(view_of(mine)), copy(Array<double>::copy_of(mine.data(), 3, tested()));
  copy.scale(10);
  view.add_scaled(1, copy);
  CHECK(mine.to_vector() == std::vector<double>{11, 22, 33});
  view.copy_from(LocalVector<float>(3, 7.0F));
  CHECK(mine.get(2) == 7);
  const Array<double> released = view.release();
  CHECK((released.is_view() && released.data() == mine.data() && view.size() == 0));
}

}  // namespace krylith::testing
