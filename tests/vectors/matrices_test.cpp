// Vectors with dense and sparse matrices.
#include <sys/mman.h>

#include "samples.hpp"

namespace krylith::testing {
namespace {

constexpr std::array all_transposes = {Transpose::none, Transpose::plain, Transpose::conjugate};
/// With enough rows or columns that their sums are cut into pieces.
const std::vector<std::pair<Index, Index>> shapes = {{0, 3},     {3, 0},     {1, 1},     {5, 37},   {31, 45},
                                                     {301, 203}, {519, 643}, {3, 20001}, {20001, 2}};

/// Its lines have gaps, which hold NaN.
template <class T>
struct DenseSample {
  DenseSample(Index rows, Index cols, Order order, std::uint64_t seed)
      : cols(cols),
        entries(
            numbers_of(vector_of<T>(Random(is_complex<T>, seed).numbers(rows * cols), 1, host_backend()))) {
    const bool by_rows = order == Order::row_major;
    const Index stride = (by_rows ? cols : rows) + 2;
    Numbers stored(stride * (by_rows ? rows : cols), not_a_number);
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < cols; ++j) stored[by_rows ? i * stride + j : j * stride + i] = (*this)(i, j);
    }
    matrix = LocalMatrix(Dense<T>{rows, cols, vector_of<T>(stored).release(), order, stride});
  }
  Number operator()(Count i, Count j, Transpose op = Transpose::none) const {
    if (op == Transpose::none) return entries[i * cols + j];
    return op == Transpose::plain ? entries[j * cols + i] : conj(entries[j * cols + i]);
  }

  Index cols;
  Numbers entries;
  LocalMatrix<T> matrix;
};

/// Checks that update(a, b, y) makes y = a s + b y, where s[i] sums term(i, j) over j.
template <class T>
void check_update(Index size, Index terms, const std::function<Number(Count, Count)>& term,
                  const std::function<void(T, T, LocalVector<T>&)>& update) {
  const Numbers sums = tabulate(size, [&](Count i) {
    std::complex<long double> total = 0;
    for (Count j = 0; j < terms; ++j) total += term(i, j);
    return Number(total);
  });
  const Number a = factor<T>(0.5, 0.25), b = factor<T>(-1.5, 0.5);
  const double bound = 2 + 2.0 * terms;
  Sample<T> y(size, 9);
  update(scalar<T>(a), scalar<T>(b), y.vector);
  CHECK_CLOSE(y.vector, tabulate(size, [&](Count i) { return a * sums[i] + b * y[i]; }), bound);
  auto fresh = full_of_nan<T>(size);
  update(1, 0, fresh);
  CHECK_CLOSE(fresh, sums, bound);
}

}  // namespace

SCALAR_TEST_CASE("Products and sums of a dense matrix of any shape and order add to y", "[vectors]") {
  using T = TestType;
  const auto [rows, cols] = GENERATE(from_range(shapes));
  const Order order = GENERATE(Order::row_major, Order::column_major);
  const DenseSample<T> m(rows, cols, order, 1);
  for (const Transpose op : all_transposes) {
    const Index size = op == Transpose::none ? rows : cols, terms = rows + cols - size;
    CAPTURE(size, terms, order, op);
    const Sample<T> x(terms, 2);
    check_update<T>(
        size, terms, [&](Count i, Count j) { return m(i, j, op) * x[j]; },
        [&](T a, T b, auto& y) { multiply_add(a, m.matrix, op, x.vector, b, y); });
    if (op == Transpose::conjugate) continue;
    check_update<T>(
        size, terms, [&](Count i, Count j) { return m(i, j, op); },
        [&](T a, T b, auto& y) {
          (op == Transpose::none ? add_row_sums<T> : add_column_sums<T>)(a, m.matrix, b, y);
        });
    check_update<T>(
        size, terms, [&](Count i, Count j) { return std::norm(m(i, j, op)); },
        [&](T a, T b, auto& y) { add_gram_diagonal(a, m.matrix, op, b, y); });
  }
}

SCALAR_TEST_CASE("A bilinear form of a dense matrix conjugates its left vector", "[vectors]") {
  const Index rows = GENERATE(1, 31, 200), cols = 45;
  const DenseSample<TestType> m(rows, cols, GENERATE(Order::row_major, Order::column_major), 1);
  const Sample<TestType> x(rows, 2), y(cols, 3);
  Number expected = 0;
  for (Count i = 0; i < rows; ++i) {
    for (Count j = 0; j < cols; ++j) expected += conj(x[i]) * m(i, j, Transpose::none) * y[j];
  }
  CHECK(std::abs(Number(bilinear_form(x.vector, m.matrix, y.vector)) - expected) < 1000 * epsilon<TestType>);
}

SCALAR_TEST_CASE("The diagonal of a product is found for every pair of transposes", "[vectors]") {
  using T = TestType;
  const auto [size, terms] =
      GENERATE(table<Index, Index>({{0, 2}, {2, 0}, {1, 1}, {7, 3}, {131, 301}, {259, 333}}));
  const auto make = [](Index rows, Index cols, Transpose op, Order order, int seed) {
    return op == Transpose::none ? DenseSample<T>(rows, cols, order, seed)
                                 : DenseSample<T>(cols, rows, order, seed);
  };
  for (const Transpose op_m : all_transposes) {
    for (const Transpose op_n : all_transposes) {
      CAPTURE(op_m, op_n);
      const auto m = make(size, terms, op_m, Order::row_major, 1),
                 n = make(terms, size, op_n, Order::column_major, 2);
      check_update<T>(
          size, terms, [&](Count i, Count j) { return m(i, j, op_m) * n(j, i, op_n); },
          [&](T a, T b, auto& y) { add_product_diagonal(a, m.matrix, op_m, n.matrix, op_n, b, y); });
    }
  }
}

SCALAR_TEST_CASE("A sparse matrix has the same products, sums and operators", "[vectors]") {
  using T = TestType;
  const Triplets reference = Random(is_complex<T>).sparse(23, 14);
  const Numbers entries = dense(reference);
  const auto m = matrix_of<T>(reference);
  const auto at = [&](Count i, Count j) { return entries[i * 14 + j]; };
  const Sample<T> x(14, 1), w(23, 2);
  check_update<T>(
      23, 14, [&](Count i, Count j) { return at(i, j) * x[j]; },
      [&](T a, T b, auto& y) { multiply_add(a, m, Transpose::none, x.vector, b, y); });
  check_update<T>(
      14, 23, [&](Count j, Count i) { return conj(at(i, j)) * w[i]; },
      [&](T a, T b, auto& y) { multiply_add(a, m, Transpose::conjugate, w.vector, b, y); });
  check_update<T>(23, 14, at, [&](T a, T b, auto& y) { add_row_sums(a, m, b, y); });
  check_update<T>(
      14, 23, [&](Count j, Count i) { return at(i, j); },
      [&](T a, T b, auto& y) { add_column_sums(a, m, b, y); });

  const Numbers product = multiply(reference, x.values).values;
  CHECK_CLOSE(LocalVector(w.vector - m * (x.vector + x.vector)),
              tabulate(23, [&](Count i) { return w[i] - 2.0 * product[i]; }), 16);
  CHECK(std::abs(Number(bilinear_form(w.vector, m, x.vector)) - dot(w.values, product).values[0]) <
        1000 * epsilon<T>);
  const auto gram = matrix_of<T>(transposed(reference, false)) * m;
  CHECK_CLOSE(gram * x.vector, multiply(transposed(reference, false), product).values, 100);
  const Sample<T> pair(28, 3);
  for (const double b : {1.0, -2.0}) {
    LocalVector<T> y(LocalVector<T>(46, 1, tested()).release(), 2);
    multiply_add(3, m, Transpose::none, LocalVector<T>(pair.vector.array(), 2), b, y);
    CHECK_CLOSE(y, combine(3, multiply(reference, pair.values, 2), Numbers(46, b)).values, 24);
  }
}

SCALAR_TEST_CASE("Rows, columns and the diagonal of a dense matrix are read and written through views",
                 "[vectors]") {
  using T = TestType;
  const auto [rows, cols] = GENERATE(table<Index, Index>({{1, 1}, {5, 37}, {3001, 4}}));
  const Order order = GENERATE(Order::row_major, Order::column_major);
  DenseSample<T> m(rows, cols, order, 1);
  const Index r = rows / 2, c = cols - 1, shorter = std::min(rows, cols), width = cols;
  CHECK(numbers_of(row_view(m.matrix, r).clone()) == tabulate(cols, [&](Count j) { return m(r, j); }));
  CHECK(numbers_of(column_view(m.matrix, c).clone()) == tabulate(rows, [&](Count i) { return m(i, c); }));
  CHECK(numbers_of(diagonal_view(m.matrix).clone()) == tabulate(shorter, [&](Count i) { return m(i, i); }));

  const Sample<T> x(rows, 2);
  column_view(m.matrix, c).copy_from(x.vector);
  column_view(m.matrix, c).add_scaled(2, x.vector);
  diagonal_view(m.matrix).fill(2);
  replace_diagonal(m.matrix, LocalVector(diagonal_view(m.matrix).clone() * 2.5));
  row_view(m.matrix, r).scale(-1);
  row_view(m.matrix, 0).set(c, 8);
  CHECK(column_view(m.matrix, c).get(0) == T{8});
  LocalVector<T> flat;
  flatten(m.matrix, flat);
  CHECK_CLOSE(flat, tabulate(rows * cols, [&](Count k) -> Number {
                const Count i = k / width, j = k % width;
                return k == c ? 8 : (i == r ? -1.0 : 1.0) * (i == j ? 5 : j == c ? 3.0 * x[i] : m(i, j));
              }));

  LocalMatrix<T> gapless(Dense<T>{rows, cols, full_of_nan<T>(rows * cols).release()});
  LocalVector<T> again;
  unflatten(flat, gapless);
  flatten(gapless, again);
  CHECK(numbers_of(again) == numbers_of(flat));

  const std::uint64_t version = m.matrix.version();
  unflatten(vector_of<T>(m.entries), m.matrix);
  CHECK(m.matrix.version() != version);
  std::vector<Index> picks(rows);
  for (Index i = 0; i < rows; ++i) picks[i] = (i + 1) % (cols + 1) - 1;
  LocalVector<T> picked;
  gather_from_rows(m.matrix, IndexMap(array_of(picks), cols), picked);
  CHECK(numbers_of(picked) == tabulate(rows, [&](Count i) { return picks[i] < 0 ? 0 : m(i, picks[i]); }));
}

TEST_CASE("A matrix with no entries has empty views, and flattens to nothing", "[vectors]") {
  DenseSample<double> m(3, 0, Order::row_major, 1);
  CHECK((row_view(m.matrix, 2).clone().size() == 0 && diagonal_view(m.matrix).size() == 0));
  LocalVector<double> flat, picked = full_of_nan<double>(3);
  flatten(m.matrix, flat);
  unflatten(flat, m.matrix);
  gather_from_rows(m.matrix, IndexMap(array_of<Index>({-1, -1, -1}), 0), picked);
  CHECK((flat.size() == 0 && numbers_of(picked) == Numbers(3)));
  CHECK(bilinear_form(picked, m.matrix, flat) == 0);
}

TEST_CASE("Operands that do not suit a matrix are refused, and stay as they were", "[vectors]") {
  DenseSample<double> m(2, 3, Order::row_major, 1);
  auto two = vector_of<double>({1, 2}), three = vector_of<double>({1, 2, 3});
  LocalVector<double> inside = row_view(m.matrix, 0).as_vector();
  CHECK_REFUSED(multiply_add(1, m.matrix, Transpose::plain, three, 0, two), "x has 3 rows");
  CHECK_REFUSED(multiply_add(1, m.matrix, Transpose::plain, two, 0, inside), "overlap");
  CHECK_REFUSED(add_column_sums(1, m.matrix, 0, inside), "overlap");
  CHECK_REFUSED(add_row_sums(1, m.matrix, 0, three), "y has 3 rows, but the matrix needs 2");
  CHECK_REFUSED(add_product_diagonal(1, m.matrix, Transpose::none, m.matrix, Transpose::none, 0, two),
                "must be 3 x 2");
  CHECK_REFUSED(bilinear_form(two, m.matrix, two), "y has 2 rows");
  CHECK_REFUSED(gather_from_rows(m.matrix, IndexMap(array_of<Index>({0, 3}), 4), two), "the matrix is 2 x 3");
  CHECK_REFUSED(unflatten(three, m.matrix), "needs 6");
  CHECK_REFUSED(row_view(m.matrix, 2), "no row 2");
  CHECK_REFUSED(column_view(m.matrix, 0).copy_from(inside.segment(0, 2)), "overlap");
  CHECK_REFUSED((void)column_view(m.matrix, 0).as_vector(), "stride of 5");
  CHECK_REFUSED(StridedView(three.array(), 1, 2, 2), "do not lie in an array of 3");
  CHECK_REFUSED(row_view(LocalMatrix<double>(2, 2, tested()), 0), "convert it to dense");
  CHECK((numbers_of(two) == Numbers{1, 2} && numbers_of(three) == Numbers{1, 2, 3}));
  CHECK(numbers_of(inside) == Numbers{m(0, 0), m(0, 1), m(0, 2)});
}

TEST_CASE("Positions beyond 32 bits are reached in dense and packed matrices", "[vectors]") {
  constexpr Index n = 66000, stride = 1100000000;
  constexpr Count size = Count{n} * n, bytes = size * sizeof(float);
  // Only the pages that are touched exist. A GPU with the room has the real thing.
  void* pages =
      mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(pages != MAP_FAILED);
  Array<float> values =
      Array<float>::adopt(static_cast<float*>(pages), size, [](float* done) { munmap(done, bytes); });
  if (tested()->info().name == "gpu" && tested()->info().memory_bytes > 3 * bytes) values = {size, tested()};
  const BackendPtr backend = values.backend();
  LocalVector<float> y;
  CHECK_REFUSED(flatten(LocalMatrix(Dense<float>{n, n, values}), y), "4356000000 entries");

  const LocalMatrix tall(
      Dense<float>{3, 2, values.slice(0, Count{2} * stride + 2), Order::row_major, stride});
  for (const Index j : {0, 1}) column_view(tall, j).copy_from(vector_of<float>({1, 2, 3.0 + j}, 1, backend));
  CHECK(values.get(Count{2} * stride + 1) == 4);
  add_row_sums(1, tall, 0, y);
  CHECK(numbers_of(y) == Numbers{2, 4, 7});
  gather_from_rows(tall, IndexMap(array_of<Index>({0, 0, 1}, backend), 2), y);
  CHECK(numbers_of(y) == Numbers{1, 2, 4});

  PackedMatrix packed(Packing::symmetric, n, values.slice(0, (size + n) / 2));
  packed.set_row(n - 1, LocalVector<float>(n, 6, backend));
  CHECK(values.get((size + n) / 2 - 1) == 6);
}

}  // namespace krylith::testing
