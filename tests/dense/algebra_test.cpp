#include "support.hpp"

namespace krylith::testing {
namespace {

constexpr std::array all_ops = {Transpose::none, Transpose::plain, Transpose::conjugate};
constexpr std::pair<Index, Index> shapes[] = {{0, 0}, {0, 4}, {3, 0},   {1, 1},
                                              {1, 9}, {9, 1}, {3, 301}, {131, 77}};

Table full_of_nan(Index rows, Index cols) { return {rows, cols, Numbers(Count{rows} * cols, not_a_number)}; }

template <class T>
T factor(double real, double imaginary) {
  return scalar<T>({real, imaginary});
}

double largest_row_sum(const Table& a) {
  double largest = 0;
  for (Index i = 0; i < a.rows; ++i) {
    double sum = 0;
    for (Index j = 0; j < a.cols; ++j) sum += abs(a(i, j));
    largest = std::max(largest, sum);
  }
  return largest;
}

template <class T>
void check_norms(const LocalMatrix<T>& a, const Table& table, double scale = 1) {
  const auto is_near = [&](double found, double expected) {
    return std::abs(found / scale - expected) <= (4 * epsilon<T> + 1e-13) * expected;
  };
  CHECK(is_near(infinity_norm(a), largest_row_sum(table)));
  CHECK(is_near(one_norm(a), largest_row_sum(apply(Transpose::plain, table))));
  CHECK(is_near(max_norm(a), largest_row_sum({table.rows * table.cols, 1, table.values})));
  CHECK(is_near(a.frobenius_norm(), norm(table.values)));
}

SCALAR_TEST_CASE("Dense products take any transposes, orders and shapes", "[dense]") {
  using T = TestType;
  Random random(is_complex<T>);
  const T alpha = factor<T>(-1.5, 0.5), beta = factor<T>(0.25, 2);
  const auto check = [&](Index m, Index k, Index n, int choice) {
    const Transpose op_a = all_ops[choice % 3], op_b = all_ops[choice / 3 % 3];
    const auto placement = [&](int bit) {
      return all_placements[(choice / 9 >> bit & 1) + 2 * random.below(2)];
    };
    CAPTURE(m, k, n, choice);
    const Table a = random_table(random, m, k), b = random_table(random, k, n),
                c = random_table(random, m, n);
    auto result = stored<T>(c, placement(0));
    multiply(stored<T>(apply(op_a, a), placement(1)), stored<T>(apply(op_b, b), placement(2)), result,
             {op_a, op_b, alpha, beta});
    CHECK(distance(table_of(result), Number(alpha) * (a * b) + Number(beta) * c) <= 32 * epsilon<T>);
  };
  for (int choice = 0; choice < 72; ++choice) {
    check(5, 7, 3, choice);
    const auto [m, k, n] = std::array<std::array<Index, 3>, 5>{
        {{6, 4, 1}, {1, 4, 6}, {4, 1, 3}, {1, 5, 1}, {1, 1, 1}}}[choice % 5];
    check(m, k, n, choice);
  }
  for (const auto& [m, k, n] : {std::array{0, 3, 2}, {2, 3, 0}, {2, 0, 3}, {0, 0, 0}, {301, 170, 259}})
    check(m, k, n, 14);
}

SCALAR_TEST_CASE("A dense matrix whose factor is zero is not read, and no output is left stale", "[dense]") {
  using T = TestType;
  Random random(is_complex<T>);
  const Table a = random_table(random, 3, 4), b = random_table(random, 4, 2);
  for (const Placement placement : all_placements) {
    const auto product = [&](const Table& left, const Table& right, T alpha) {
      auto c = stored<T>(full_of_nan(left.rows, right.cols), placement);
      multiply(stored<T>(left), stored<T>(right), c, {.alpha = alpha});
      return table_of(c);
    };
    CHECK(distance(product(a, b, 1), a * b) <= 8 * epsilon<T>);
    CHECK(product({3, 0}, {0, 2}, 1) == Table{3, 2});
    CHECK(product(full_of_nan(3, 4), b, 0) == Table{3, 2});

    auto c = stored<T>(full_of_nan(3, 4), placement);
    add(2, stored<T>(a), 0, c, c);
    CHECK(table_of(c) == 2 * a);
    add(0, stored<T>(full_of_nan(3, 4)), -1, stored<T>(a), c);
    CHECK(table_of(c) == -1 * a);
    CHECK(table_of(0 * stored<T>(full_of_nan(3, 4), placement)) == Table{3, 4});
  }
  const auto made = stored<T>(a, {Order::column_major}) * stored<T>(b);
  CHECK(made.template arrays<Dense>().order == Order::column_major);
  CHECK(distance(table_of(made), a * b) <= 8 * epsilon<T>);
}

SCALAR_TEST_CASE("Dense matrices are transposed, added and scaled in any order", "[dense]") {
  using T = TestType;
  Random random(is_complex<T>);
  const T alpha = factor<T>(-1.5, 0.5);
  int turn = 0;
  for (const auto& [rows, cols] : shapes) {
    const Table a = random_table(random, rows, cols), b = random_table(random, rows, cols);
    for (const Placement placement : all_placements) {
      const Placement other = all_placements[(turn + turn / 4) % 4], third = all_placements[turn++ / 2 % 4];
      CAPTURE(rows, cols, turn);
      auto x = stored<T>(a, placement), z = stored<T>(full_of_nan(rows, cols), third);
      const auto y = stored<T>(b, other);
      CHECK(table_of(transpose(x)) == apply(Transpose::plain, a));
      CHECK(table_of(reordered(x, other.order)) == a);
      CHECK(table_of(x + y) == a + b);
      CHECK(table_of(x - y) == a + -1 * b);
      CHECK(table_of(x * alpha) == Number(alpha) * a);
      add(alpha, x, 2, y, z);
      CHECK(table_of(z) == Number(alpha) * a + 2 * b);
      transpose(stored<T>(apply(Transpose::conjugate, b), placement), z, Transpose::conjugate);
      CHECK(table_of(z) == b);
      ((x += y) *= alpha) -= y;
      CHECK(table_of(x) == Number(alpha) * (a + b) + -1 * b);
    }
  }
}

TEST_CASE("Large dense matrices are transposed, added and measured", "[dense]") {
  Random random;
  for (const auto& [rows, cols] : {std::pair{1031, 997}, {20, 9001}, {70001, 3}}) {
    const Table a = random_table(random, rows, cols);
    const auto by_rows = stored<double>(a, {Order::row_major, 1}),
               by_columns = stored<double>(a, {Order::column_major});
    CHECK(table_of(transpose(by_rows)) == apply(Transpose::plain, a));
    CHECK(table_of(by_rows + by_columns) == 2 * a);
    CHECK(table_of(-by_columns) == -1 * a);
    CHECK(table_of(by_columns - 3 * reordered(by_columns, Order::column_major)) == -2 * a);
    check_norms(by_rows, a);
    check_norms(by_columns, a);
  }
}

TEST_CASE("A transpose keeps a complex infinity, and a multiple keeps a sparse format", "[dense]") {
  const Table table{1, 2, {{infinity, 1}, {2, -infinity}}};
  CHECK(table_of(transpose(stored<ComplexDouble>(table))) == apply(Transpose::plain, table));
  const Triplets sparse = Random().sparse(9, 7);
  const auto doubled = 2 * matrix_of<double>(sparse, Format::ell);
  CHECK(doubled.format() == Format::ell);
  check_entries(doubled, scaled(sparse, 2));
}

SCALAR_TEST_CASE("The norms of a dense matrix hold for zero, huge, tiny and NaN entries", "[dense]") {
  using T = TestType;
  Random random(is_complex<T>);
  for (const auto& [rows, cols] : shapes) {
    const Table a = random_table(random, rows, cols);
    CAPTURE(rows, cols);
    check_norms(stored<T>(a, all_placements[0]), a);
    check_norms(stored<T>(a, all_placements[3]), a);
  }
  Table a = random_table(random, 150, 140);
  check_norms(stored<T>(0 * a), 0 * a);
  const double huge = sizeof(Real<T>) == 4 ? 0x1p125 : 0x1p1000;
  for (const double scale : {huge, 4 / huge}) check_norms(stored<T>(scale * a), a, scale);
  a(77, 31) = not_a_number;
  const auto spoilt = stored<T>(a);
  CHECK((std::isnan(one_norm(spoilt)) && std::isnan(infinity_norm(spoilt)) && std::isnan(max_norm(spoilt))));
}

SCALAR_TEST_CASE("Rows and columns of a dense matrix are extracted and replaced", "[dense]") {
  using T = TestType;
  Random random(is_complex<T>);
  for (const auto& [rows, cols] : {std::pair{1, 1}, {7, 5}, {3, 9001}}) {
    for (const Placement placement : all_placements) {
      Table table = random_table(random, rows, cols);
      const Table row = random_table(random, cols, 1), column = random_table(random, rows, 1);
      auto a = stored<T>(table, placement);
      const Index i = rows - 1, j = cols / 2;
      replace_row(a, i, block_of<T>(row));
      replace_column(a, j, block_of<T>(column));
      for (Index k = 0; k < cols; ++k) table(i, k) = row(k, 0);
      for (Index k = 0; k < rows; ++k) table(k, j) = column(k, 0);
      CHECK(table_of(a) == table);

      LocalVector<T> made, kept(rows, 0, tested());
      extract_row(a, 0, made);
      CHECK(numbers_of(made) == Numbers(table.values.begin(), table.values.begin() + cols));
      extract_column(a, j, kept);
      CHECK(table_of(kept) == column);
    }
  }
  LocalVector<T> none;
  extract_row(stored<T>({2, 0}), 1, none);
  CHECK(none.size() == 0);
}

TEST_CASE("What is derived from a dense matrix follows its edits", "[dense]") {
  auto a = stored<double>({2, 2, {1, 0, 0, 2}});
  const Jacobi jacobi(a);
  const auto b = vector_of<double>({8, 8});
  LocalVector<double> x;
  jacobi.apply(b, x);
  a += a;
  jacobi.apply(b, x);
  CHECK(numbers_of(x) == Numbers{4, 2});
  replace_row(a, 1, vector_of<double>({0, 8}));
  jacobi.apply(b, x);
  CHECK(numbers_of(x) == Numbers{4, 1});
}

TEST_CASE("Dense operands that overlap are refused, but blocks side by side are not", "[dense]") {
  Random random;
  Table table = random_table(random, 4, 6);
  auto whole = stored<double>(table);
  const auto block = [&](Index i, Index j) { return LocalMatrix(whole.arrays<Dense>().block(i, j, 2, 2)); };
  const auto is_refused = [](const std::function<void()>& call) {
    return error_of(call).find("overlap") != std::string::npos;
  };
  auto c = block(1, 2);
  CHECK(is_refused([&] { multiply(c, block(0, 0), c); }));
  CHECK(is_refused([&] { multiply(block(0, 0), block(2, 3), c); }));
  CHECK(is_refused([&] { c += block(0, 1); }));
  CHECK(is_refused([&] { c += block(2, 1); }));
  CHECK(is_refused([&] { c += LocalMatrix(c.arrays<Dense>().transposed()); }));
  CHECK(is_refused([&] { transpose(c, c); }));
  LocalVector<double> inside(whole.arrays<Dense>().values.slice(6, 4));
  CHECK(is_refused([&] { replace_column(whole, 3, inside); }));
  CHECK(is_refused([&] { extract_column(whole, 0, inside); }));
  CHECK(table_of(whole) == table);

  multiply(block(1, 0), block(0, 4), c);
  for (const Index i : {0, 1}) {
    for (const Index j : {0, 1})
      table(1 + i, 2 + j) = table(1 + i, 0) * table(0, 4 + j) + table(1 + i, 1) * table(1, 4 + j);
  }
  CHECK(table_of(whole) == table);
}

TEST_CASE("Dense operands that do not fit are refused, and left as they were", "[dense]") {
  Random random;
  const Table table = random_table(random, 2, 3);
  auto a = stored<double>(table), c = stored<double>(table);
  LocalVector<double> x(2, 1.0, tested());
  CHECK_THAT(error_of([&] { multiply(a, a, c); }), ContainsSubstring("cannot multiply a 2 x 3"));
  CHECK_THAT(error_of([&] { multiply(a, a, c, {.b = Transpose::plain}); }),
             ContainsSubstring("result is 2 x 2"));
  CHECK_THAT(error_of([&] { c += transpose(a); }), ContainsSubstring("3 x 2"));
  CHECK_THAT(error_of([&] { transpose(a, c); }), ContainsSubstring("result is 3 x 2"));
  CHECK_THAT(error_of([&] { c -= LocalMatrix<double>(2, 3, tested()); }),
             ContainsSubstring("convert it to dense"));
  CHECK_THAT(error_of([&] { replace_row(c, 0, x); }), ContainsSubstring("row has 3"));
  CHECK_THAT(error_of([&] { replace_row(c, 2, x); }), ContainsSubstring("no row 2"));
  CHECK_THAT(error_of([&] { extract_column(c, -1, x); }), ContainsSubstring("no column -1"));
  if (!tested()->is_host()) {
    auto on_host = stored<double>(table, {}, host_backend());
    CHECK_THAT(error_of([&] { c += on_host; }), ContainsSubstring("backend"));
    CHECK_THAT(error_of([&] { add(1, a, 1, a, on_host); }), ContainsSubstring("backend"));
    CHECK_THAT(error_of([&] { multiply(a, on_host, c, {.a = Transpose::plain}); }),
               ContainsSubstring("backend"));
    CHECK_THAT(error_of([&] { replace_column(on_host, 0, x); }), ContainsSubstring("backend"));
  }
  CHECK(table_of(c) == table);
  CHECK(numbers_of(x) == Numbers{1, 1});
}

}  // namespace
}  // namespace krylith::testing
