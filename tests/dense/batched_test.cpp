#include "support.hpp"

namespace krylith::testing {
namespace {

using Tables = std::vector<Table>;

template <class T>
constexpr double tolerance = 100 * epsilon<T>;

Tables several(Index count, const std::function<Table()>& make) {
  Tables tables(count);
  std::ranges::generate(tables, make);
  return tables;
}

/// One above the other.
Table stacked(const Tables& tables) {
  Table all{0, tables.at(0).cols};
  for (const Table& table : tables) {
    all.rows += table.rows;
    all.values.insert(all.values.end(), table.values.begin(), table.values.end());
  }
  return all;
}

template <class T>
Batch<T> batch_of(Tables tables, Order order = Order::row_major, const BackendPtr& backend = tested()) {
  const Index rows = tables.at(0).rows, cols = tables[0].cols;
  for (Table& table : tables)
    table = apply(order == Order::row_major ? Transpose::none : Transpose::plain, table);
  return {static_cast<Index>(tables.size()), rows, cols,
          vector_of<T>(stacked(tables).values, 1, backend).release(), order};
}

template <class T>
Tables tables_of(Batch<T> batch) {
  batch.values = batch.values.on(host_backend());
  Index index = 0;
  return several(batch.count, [&] { return table_of(LocalMatrix(batch[index++])); });
}

template <class T>
void check_solves_and_inverts(const BatchedFactors<T>& factors, const Tables& a, Random& random) {
  const Index count = a.size(), n = a[0].cols;
  Index index = 0;
  const Tables x = several(count, [&] { return random_table(random, n, 5); });
  const Tables b = several(count, [&] { return ++index, a[index - 1] * x[index - 1]; });
  CHECK(distance(table_of(factors.solve(block_of<T>(stacked(b)))), stacked(x)) <= tolerance<T>);
  Tables products = tables_of(factors.inverse());
  for (Index k = 0; k < count; ++k) products.at(k) = products[k] * a[k];
  CHECK(distance(stacked(products), stacked(Tables(count, identity_table(n)))) <= tolerance<T>);
}

/// The matrix and pivot that the error names.
template <class Error, template <class> class Factors, class T>
std::pair<Index, Index> refusal(const Batch<T>& batch) {
  try {
    const Factors<T> factors(batch);
  } catch (const Error& error) {
    CHECK_THAT(error.what(), ContainsSubstring("matrix " + std::to_string(error.matrix)));
    return {error.matrix, error.pivot};
  }
  return {-1, -1};
}

SCALAR_TEST_CASE("Batches of every size are factored, solved and inverted", "[dense]") {
  using T = TestType;
  Random random(is_complex<T>);
  for (const auto& [size, count] :
       {std::pair{0, 2}, {1, 1}, {3, 1001}, {8, 9}, {9, 5}, {16, 3}, {21, 3}, {32, 5}, {33, 1}, {64, 3}}) {
    const Index n = size;
    CAPTURE(n);
    const Order order = n % 3 == 0 ? Order::row_major : Order::column_major;
    const Tables definite = several(count, [&] { return positive_definite(random, n); });
    Tables lower = definite;
    for (Table& table : lower) {
      for (Index i = 0; i < n; ++i) std::fill_n(&table(i, i) + 1, n - i - 1, not_a_number);
    }
    check_solves_and_inverts(BatchedCholesky(batch_of<T>(lower, order)), definite, random);
    const Tables general = several(count, [&] { return needs_pivoting(random, n, n); });
    check_solves_and_inverts(BatchedLu(batch_of<T>(general, order)), general, random);
    const Tables tall = several(count, [&] { return needs_pivoting(random, n, n % 2 ? (n + 1) / 2 : n); });
    check_solves_and_inverts(BatchedQr(batch_of<T>(tall, order)), tall, random);
  }
  const Batch<T> none{0, 4, 4, {0, tested()}};
  CHECK(inverse(none).values.empty());
  CHECK(BatchedQr(none).solve(LocalVector<T>(0, T{}, tested())).size() == 0);
}

TEST_CASE("A batch's factors are packed as LAPACK's are", "[dense]") {
  const Table a{2, 2, {3, 5, 4, 10}};
  const BatchedLu lu(batch_of<double>({a, identity_table(2)}));
  CHECK(tables_of(lu.factors()) == Tables{{2, 2, {4, 10, 0.75, -2.5}}, identity_table(2)});
  CHECK(lu.permutations().to_vector() == std::vector<Index>{1, 0, 0, 1});
  const BatchedCholesky cholesky(batch_of<double>({{2, 2, {4, 6, 6, 25}}}));
  CHECK(tables_of(cholesky.factors()) == Tables{{2, 2, {2, 3, 3, 4}}});
  const BatchedQr qr(batch_of<double>({{2, 1, {3, 4}}}));
  CHECK(distance(tables_of(qr.factors())[0], {2, 1, {-5, 0.5}}) <= 1e-15);
  CHECK(std::abs(qr.taus().get(0) - 1.6) <= 1e-15);
  // The residual of this one is not zero.
  CHECK(distance(table_of(qr.solve(vector_of<double>({25, 0}))), {1, 1, {3}}) <= 1e-15);
}

SCALAR_TEST_CASE("A batch reports its first bad matrix, with the pivot", "[dense]") {
  using T = TestType;
  Random random(is_complex<T>);
  for (const Index n : {5, 50}) {
    const Index k = n - 2;
    Tables a = several(7, [&] { return positive_definite(random, n); });
    a[3](k, k) = a[5](0, 0) = -1;
    CHECK(refusal<NotPositiveDefinite, BatchedCholesky>(batch_of<T>(a)) == std::pair{3, k});
    for (Index i = 0; i < n; ++i) a[4](i, k) = a[6](i, 0) = 0;
    CHECK(refusal<SingularMatrix, BatchedLu>(batch_of<T>(a)) == std::pair{4, k});
    CHECK(refusal<SingularMatrix, BatchedQr>(batch_of<T>(a)) == std::pair{4, k});
    a[1](k, 1) = not_a_number;
    const std::string entry = "(" + std::to_string(k) + ", 1) of matrix 1";
    CHECK_THAT(error_of([&] { BatchedCholesky(batch_of<T>(a)); }), ContainsSubstring(entry));
    CHECK_THAT(error_of([&] { BatchedLu(batch_of<T>(a)); }), ContainsSubstring(entry));
    CHECK_THAT(error_of([&] { BatchedQr(batch_of<T>(a)); }), ContainsSubstring(entry));
  }
  const Batch<T> counting = batch_of<T>({identity_table(3), {3, 3, {1, 2, 3, 4, 5, 6, 7, 8, 9}}});
  CHECK(refusal<SingularMatrix, BatchedLu>(counting) == std::pair{1, 2});
  CHECK(refusal<SingularMatrix, BatchedQr>(counting) == std::pair{1, 2});
}

TEST_CASE("Batched QR neither overflows nor underflows", "[dense]") {
  Random random;
  const Table a = needs_pivoting(random, 6, 6);
  const Tables scaled = {1e200 * a, 1e-200 * a};
  const Tables inverses = tables_of(BatchedQr(batch_of<double>(scaled)).inverse());
  for (const int k : {0, 1}) CHECK(distance(inverses[k] * scaled[k], identity_table(6)) <= 1e-14);
}

TEST_CASE("A batch's shape and size are checked", "[dense]") {
  const auto error = [](Index count, Index rows, Index cols, Count size) {
    return error_of([&] { BatchedLu(Batch<float>{count, rows, cols, {size, tested()}}); });
  };
  CHECK_THAT(error(1, 65, 65, 65 * 65), ContainsSubstring("at most 64"));
  CHECK_THAT(error(-1, 2, 2, 0), ContainsSubstring("-1 matrices"));
  CHECK_THAT(error(2, 3, 2, 12), ContainsSubstring("square"));
  CHECK_THAT(error(1 << 20, 64, 64, 0), ContainsSubstring("4294967296"));
}

TEST_CASE("Batches and dense norms repeat bit for bit on any number of threads", "[dense]") {
  Random random;
  const Tables a = several(300, [&] { return needs_pivoting(random, 13, 13); });
  const Table wide{150, 9000, random.numbers(150 * 9000)};
  const auto results = [&](int threads) {
    const BackendPtr backend = make_backend("host", {.threads = threads});
    const auto matrix = stored<double>(wide, {}, backend);
    return std::tuple(inverse(batch_of<double>(a, Order::row_major, backend)).values.to_vector(),
                      one_norm(matrix), infinity_norm(matrix));
  };
  if (tested()->is_host()) CHECK((results(1) == results(3)));
}

}  // namespace
}  // namespace krylith::testing
