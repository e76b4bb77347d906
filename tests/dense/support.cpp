#include "support.hpp"

#include <algorithm>

namespace krylith::testing {
namespace {

constexpr float gap_value = 1e30F;

Table in_single_precision(Table a) {
  for (Number& value : a.values)
    value = {std::round(value.real() * 1024) / 1024, std::round(value.imag() * 1024) / 1024};
  return a;
}

}  // namespace

Table operator*(const Table& a, const Table& b) {
  Table c{a.rows, b.cols};
  for (Index i = 0; i < a.rows; ++i) {
    for (Index k = 0; k < a.cols; ++k) {
      for (Index j = 0; j < b.cols; ++j) c(i, j) += a(i, k) * b(k, j);
    }
  }
  return c;
}

Table operator*(Number factor, Table a) {
  for (Number& value : a.values) value *= factor;
  return a;
}

Table operator+(Table a, const Table& b) {
  for (std::size_t k = 0; k < a.values.size(); ++k) a.values[k] += b.values.at(k);
  return a;
}

Table apply(Transpose op, const Table& a) {
  if (op == Transpose::none) return a;
  Table t{a.cols, a.rows};
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.cols; ++j) t(j, i) = op == Transpose::conjugate ? conj(a(i, j)) : a(i, j);
  }
  return t;
}

Table identity_table(Index n) {
  Table a{n, n};
  for (Index i = 0; i < n; ++i) a(i, i) = 1;
  return a;
}

Triplets triplets_of(const Table& a) {
  Triplets list{a.rows, a.cols};
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.cols; ++j) list.entries.push_back({i, j, a(i, j)});
  }
  return list;
}

Table random_table(Random& random, Index rows, Index cols) {
  return in_single_precision({rows, cols, random.numbers(Count{rows} * cols)});
}

Table needs_pivoting(Random& random, Index rows, Index cols) {
  Table a = random_table(random, rows, cols);
  std::vector<Index> places(cols);
  for (Index j = 0; j < cols; ++j) places[j] = j;
  for (Index j = cols - 1; j > 0; --j)
    std::swap(places[j], places[random.below(j)]);  // One cycle through all
  for (Index j = 0; j < cols; ++j) a(places[j], j) += 4 * std::sqrt(rows);
  if (cols > 1) a(0, 0) = 0;
  return in_single_precision(a);
}

Table positive_definite(Random& random, Index n) {
  const Table a = random_table(random, n, n);
  return in_single_precision(a + apply(Transpose::conjugate, a) + 6 * std::sqrt(n) * identity_table(n));
}

double distance(const Table& actual, const Table& expected) {
  if (actual.rows != expected.rows || actual.cols != expected.cols) return infinity;
  const double error = relative_error(actual.values, expected.values);
  return std::isnan(error) ? infinity : error;
}

template <class T>
LocalMatrix<T> stored(const Table& a, Placement placement, const BackendPtr& backend) {
  const bool by_rows = placement.order == Order::row_major;
  const Index stride = (by_rows ? a.cols : a.rows) + placement.gap;
  std::vector<T> values(Count{stride} * (by_rows ? a.rows : a.cols), gap_value);
  for (Count i = 0; i < a.rows; ++i) {
    for (Count j = 0; j < a.cols; ++j) values[by_rows ? i * stride + j : j * stride + i] = scalar<T>(a(i, j));
  }
  return LocalMatrix<T>(Dense<T>{a.rows, a.cols, array_of(std::move(values), backend), placement.order,
                                 placement.gap > 0 ? stride : 0});
}

template <class T>
LocalVector<T> block_of(const Table& a) {
  return vector_of<T>(apply(Transpose::plain, a).values, a.cols);
}

template <class T>
Table table_of(const LocalMatrix<T>& a) {
  const Dense<T>& dense = a.template arrays<Dense>();
  const bool by_rows = dense.order == Order::row_major;
  const Count stride = std::max(dense.leading_dimension, by_rows ? dense.cols : dense.rows);
  std::vector<T> values = dense.values.to_vector();
  Table table{dense.rows, dense.cols};
  for (Count i = 0; i < dense.rows; ++i) {
    for (Count j = 0; j < dense.cols; ++j)
      table(i, j) = std::exchange(values.at(by_rows ? i * stride + j : j * stride + i), gap_value);
  }
  CHECK(std::ranges::all_of(values, [](T value) { return value == T(gap_value); }));
  return table;
}

template <class T>
Table table_of(const LocalVector<T>& x) {
  return apply(Transpose::plain, {x.columns(), x.rows(), numbers_of(x)});
}

#define INSTANTIATE(T)                                                        \
  template LocalMatrix<T> stored(const Table&, Placement, const BackendPtr&); \
  template LocalVector<T> block_of(const Table&);                             \
  template Table table_of(const LocalMatrix<T>&);                             \
  template Table table_of(const LocalVector<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith::testing
