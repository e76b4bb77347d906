#include "krylith/base/assembly/dirichlet.hpp"

#include "../algebra/reference.hpp"

namespace krylith::testing {

SCALAR_TEST_CASE("Dirichlet conditions keep symmetry and the solution, in every format", "[assembly]") {
  using T = TestType;
  Random random(is_complex<T>);
  const Triplets a = random.stencil({9, 7}, 5, Coefficients::hermitian);
  const std::vector<Index> fixed = {62, 3, 4, 17, 3, 0};
  const auto is_fixed = [&](Index i) { return std::ranges::count(fixed, i) > 0; };
  const Triplets eliminated =
      filtered(a, [&](auto e) { return e.row == e.col || (!is_fixed(e.row) && !is_fixed(e.col)); });
  for (const Format format : all_formats) {
    CAPTURE(format);
    auto m = matrix_of<T>(a, format);
    DirichletConditions<T> conditions(a.rows, array_of(fixed));
    conditions.eliminate(m);
    conditions.eliminate(m);
    CHECK((m.format() == format && m.is_hermitian()));
    check_entries(m, eliminated);

    // Any x solves A x = b with its own boundary values, whatever b holds in the fixed rows.
    for (const Index columns : {1, 2}) {
      const Numbers x = random.numbers(a.rows * columns);
      Numbers loads = multiply(a, x, columns).values, values;
      for (Index j = 0; j < columns; ++j) {
        for (const Index i : fixed) values.push_back(x[j * a.rows + i]), loads[j * a.rows + i] = not_a_number;
      }
      values[1] = 99;  // Unknown 3 is listed again.
      auto b = vector_of<T>(loads, columns);
      conditions.impose(vector_of<T>(values, columns), b);
      CHECK(relative_error(numbers_of(b), multiply(eliminated, x, columns).values) < 20 * epsilon<T>);
    }
  }
}

TEST_CASE("Dirichlet conditions write to a caller's unsorted arrays, and again after a refill",
          "[assembly]") {
  Random random;
  const Csr<double> own = csr_of<double>(random.unassembled(laplacian({3, 1})));
  const Array<double> original = own.values.clone(tested());
  LocalMatrix<double> a(
      own.map<double>([](const auto& array) { return array.view(array.data(), array.size(), tested()); }));
  DirichletConditions<double> conditions(3, array_of<Index>({0}));
  for (const double factor : {1, 2}) {
    original.copy_to(own.values.data(), *tested());
    a.scale(factor);
    conditions.eliminate(a);
    CHECK(a.arrays<Csr>().values.data() == own.values.data());
    check_entries(
        a, scaled(filtered(laplacian({3, 1}), [](auto e) { return (e.row == 0) == (e.col == 0); }), factor));
    auto b = vector_of<double>({7, 7, 7});
    conditions.impose(vector_of<double>({5}), b);
    CHECK(b.to_vector() == std::vector{20 * factor, 7 + 5 * factor, 7.0});
    conditions.impose_zeros(b);
    CHECK(b.to_vector() == std::vector{0.0, 7 + 5 * factor, 7.0});
  }
}

TEST_CASE("A fixed unknown with no diagonal entry gets one", "[assembly]") {
  auto a = matrix_of<double>({3, 3, {{0, 0, 2}, {0, 1, 3}, {1, 0, 3}, {0, 2, 1}, {2, 0, 1}}});
  DirichletConditions<double> conditions(3, array_of<Index>({1}));
  auto b = vector_of<double>({1, 1, 1});
  CHECK(error_of([&] { conditions.impose(vector_of<double>({2}), b); }).ends_with("call eliminate()"));
  conditions.eliminate(a);
  check_sparse(a, {3, 3, {{0, 0, 2}, {0, 1, 0}, {1, 0, 0}, {1, 1, 1}, {0, 2, 1}, {2, 0, 1}}});
  CHECK(error_of([&] { conditions.impose(vector_of<double>({2, 2}), b); }).ends_with("1 fixed unknowns"));
  conditions.impose(vector_of<double>({2}), b);
  CHECK(b.to_vector() == std::vector<double>{-5, 2, 1});
  CHECK(error_of([] { DirichletConditions<float>(3, array_of<Index>({3})); }).starts_with("fixed[0] is 3"));
}

}  // namespace krylith::testing
