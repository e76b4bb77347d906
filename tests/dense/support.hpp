// Dense matrices for the tests, and the textbook's arithmetic on them.
#pragma once

#include "../support/support.hpp"

namespace krylith::testing {

struct Table {
  Index rows = 0, cols = 0;
  Numbers values = Numbers(Count{rows} * cols);  ///< By rows

  Number& operator()(Count i, Count j) { return values[i * cols + j]; }
  Number operator()(Count i, Count j) const { return values[i * cols + j]; }
  bool operator==(const Table&) const = default;
};

Table operator*(const Table& a, const Table& b);
Table operator*(Number factor, Table a);
Table operator+(Table a, const Table& b);
Table apply(Transpose op, const Table& a);
Table identity_table(Index n);
Triplets triplets_of(const Table& a);

/// Its values are exact in single precision.
Table random_table(Random& random, Index rows, Index cols);
/// Well conditioned, but with a zero on top of its first column, and its large entries off the diagonal.
Table needs_pivoting(Random& random, Index rows, Index cols);
Table positive_definite(Random& random, Index n);

/// The largest difference over the largest expected entry; infinite if the shapes differ or one is NaN.
double distance(const Table& actual, const Table& expected);

struct Placement {
  Order order = Order::row_major;
  Index gap = 0;  ///< After each line
};
inline constexpr std::array<Placement, 4> all_placements = {
    {{Order::row_major, 0}, {Order::column_major, 0}, {Order::row_major, 3}, {Order::column_major, 2}}};

/// Its gaps hold a value that would spoil any result.
template <class T>
LocalMatrix<T> stored(const Table& a, Placement placement = {}, const BackendPtr& backend = tested());
/// The columns of A.
template <class T>
LocalVector<T> block_of(const Table& a);

/// Also checks that any gaps are as stored() left them.
template <class T>
Table table_of(const LocalMatrix<T>& a);
template <class T>
Table table_of(const LocalVector<T>& x);

}  // namespace krylith::testing
