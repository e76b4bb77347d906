#include "krylith/base/assembly/assembler.hpp"

#include "../algebra/reference.hpp"
#include "../support/models.hpp"

namespace krylith::testing {
namespace {

/// Elements of random unknowns, some of them negative and some repeated.
std::vector<Index> random_indices(Count count, Index end, Random& random) {
  std::vector<Index> indices(count);
  for (Index& index : indices) index = random.below(end + 3) - 3;
  return indices;
}

Triplets element_sum(Index rows, Index cols, const std::vector<Index>& of_rows, Index height,
                     const std::vector<Index>& of_columns, Index width, const Numbers& values) {
  Triplets a{rows, cols};
  for (Count k = 0; k < std::ssize(values); ++k) {
    const Index i = of_rows[k / width], j = of_columns[k / (height * width) * width + k % width];
    if (i >= 0 && j >= 0) a.entries.push_back({i, j, values[k]});
  }
  return a;
}

template <class T>
Array<T> values_of(const Numbers& values) {
  return vector_of<T>(values).release();
}

}  // namespace

SCALAR_TEST_CASE("Elements and triplets are summed, and negative indices dropped", "[assembly]") {
  using T = TestType;
  Random random(is_complex<T>);
  const std::array<Index, 5> shapes[] = {{90, 90, 200, 4, 4},  {50, 300, 40, 3, 10},  {70, 40, 900, 1, 1},
                                         {2, 900, 5000, 1, 1}, {200, 200, 9, 30, 30}, {5, 5, 0, 3, 3},
                                         {0, 0, 4, 2, 2}};
  for (const auto& [rows, cols, count, height, width] : shapes) {
    CAPTURE(rows, cols, count);
    const auto of_rows = random_indices(count * height, rows, random);
    const auto of_columns = random_indices(count * width, cols, random);
    const MatrixAssembler assembler(rows, cols, Elements{array_of(of_rows), height},
                                    Elements{array_of(of_columns), width});
    const Numbers first = random.numbers(assembler.value_count()), second = random.numbers(first.size());
    LocalMatrix<T> a = assembler.assemble(values_of<T>(first));
    check_sparse(a, element_sum(rows, cols, of_rows, height, of_columns, width, first));
    const T* storage = a.to_csr().values.data();
    assembler.refill(values_of<T>(second), a);
    CHECK(a.to_csr().values.data() == storage);
    check_sparse(a, element_sum(rows, cols, of_rows, height, of_columns, width, second));

    const Numbers loads = random.numbers(of_rows.size());
    const Triplets column = element_sum(rows, 1, of_rows, 1, std::vector<Index>(of_rows.size()), 1, loads);
    const LocalVector<T> b = VectorAssembler(rows, array_of(of_rows)).assemble(values_of<T>(loads));
    CHECK(mismatch(numbers_of(b), multiply(column, {1}), epsilon<T>).empty());
  }
}

TEST_CASE("Assembly gives the same bits on any number of threads", "[assembly]") {
  Random random;
  const auto indices = random_indices(60'000, 500, random);
  const Numbers values = random.numbers(indices.size() * 3);
  const auto bits = [&](const BackendPtr& backend) {
    const MatrixAssembler assembler(500, {array_of(indices, backend), 3});
    return assembler.assemble(vector_of<float>(values, 1, backend).release()).to_csr().values.to_vector();
  };
  CHECK(bits(tested()) == bits(tested()));
  CHECK(bits(make_backend("host", {.threads = 1})) == bits(make_backend("host", {.threads = 5})));
}

TEST_CASE("A refill keeps the format, whatever has become of the matrix", "[assembly]") {
  Random random;
  const Triplets first = random.unassembled(random.sparse(40, 30)), second = scaled(first, -3);
  const Coo<double> triplets = coo_of<double>(first);
  const MatrixAssembler assembler(40, 30, triplets.row_indices, triplets.columns);
  for (const Format format : all_formats) {
    CAPTURE(format);
    LocalMatrix<double> converted = assembler.assemble(triplets.values).clone(), empty(40, 30, tested());
    for (LocalMatrix<double>* a : {&converted, &empty}) {
      a->convert_to(format);
      const auto follower = a->share_matrix();
      assembler.refill(coo_of<double>(second).values, *a);
      CHECK(a->format() == format);
      check_all_products(*follower, second);
    }
  }
}

TEST_CASE("A solver follows a refill, and keeps its set-up", "[assembly]") {
  const Triplets before = diffusion({50, 50}), after = scaled(before, 1.01);
  const Coo<double> triplets = coo_of<double>(before);
  const MatrixAssembler assembler(before.rows, before.cols, triplets.row_indices, triplets.columns);
  LocalMatrix<double> a = assembler.assemble(triplets.values);
  Solver solver(a, {.preconditioner = Preconditioner::amg});
  const Numbers b = Random().numbers(before.rows);
  LocalVector<double> x;
  check_solved(solver.solve(vector_of<double>(b), x), before, b, x);
  assembler.refill(coo_of<double>(after).values, a);
  const SolveResult result = solver.solve(vector_of<double>(b), x);
  check_solved(result, after, b, x);
  CHECK(result.set_up == SolveResult::SetUp::kept);
}

TEST_CASE("Bad indices and values are refused, and the matrix stays", "[assembly]") {
  const auto list = [](std::vector<Index> indices) { return array_of(std::move(indices)); };
  CHECK(error_of([&] {
          MatrixAssembler(3, {list({0, 1, 2, 3}), 2});
        }).starts_with("the row index at position 3 is 3"));
  CHECK(error_of([&] {
          MatrixAssembler(4, 2, list({3}), list({2}));
        }).starts_with("the column index at position 0"));
  CHECK(error_of([&] { VectorAssembler(4, list({-7, 4})); }).starts_with("the row index at position 1"));
  CHECK(error_of([&] { MatrixAssembler(3, {list({0, 1, 2}), 2}); }).starts_with("3 indices are no whole"));
  CHECK(error_of([&] { MatrixAssembler(3, {list({0}), 0}); }).ends_with("0 unknowns"));
  CHECK(error_of([&] { MatrixAssembler(3, 3, list({0, 1}), list({0})); }).ends_with("column indices for 1"));

  const MatrixAssembler assembler(2, {list({0, 1}), 2});
  const Array<double> values = array_of<double>({1, 2, 3, 4});
  LocalMatrix<double> a = assembler.assemble(values), other(3, 3, tested());
  CHECK(error_of([&] { assembler.refill(values.slice(0, 3), a); }).ends_with("should have 4"));
  CHECK(error_of([&] { assembler.refill(values, other); }).ends_with("makes 2 x 2"));
  CHECK(error_of([&] { assembler.refill(a.to_csr().values, a); }).ends_with("one of them"));
  CHECK(error_of([&] {
          assembler.refill(values.clone(make_backend("emulated")), a);
        }).ends_with("the same one"));
  check_entries(a, {2, 2, {{0, 0, 1}, {0, 1, 2}, {1, 0, 3}, {1, 1, 4}}});
}

}  // namespace krylith::testing
