// Operations between vectors and matrices. The output comes last and may not overlap an input. An empty one
// is made, and counts as zero. Where b is zero, y is not read.
#pragma once

#include "krylith/base/local_matrix.hpp"
#include "krylith/base/vectors/index_map.hpp"
#include "krylith/base/vectors/strided_view.hpp"

namespace krylith {

/// A new vector. Operator::apply writes to one that exists.
template <class T>
LocalVector<T> operator*(const Operator<T>& a, const std::type_identity_t<LocalVector<T>>& x) {
  LocalVector<T> y;
  a.apply(x, y);
  return y;
}

/// y = a op(M) x + b y
template <class T>
void multiply_add(std::type_identity_t<T> a, const LocalMatrix<T>& m, Transpose op, const LocalVector<T>& x,
                  std::type_identity_t<T> b, LocalVector<T>& y);

/// x^H M y
template <class T>
T bilinear_form(const LocalVector<T>& x, const LocalMatrix<T>& m, const LocalVector<T>& y);

/// y = a s + b y, where s holds the sum of each row
template <class T>
void add_row_sums(std::type_identity_t<T> a, const LocalMatrix<T>& m, std::type_identity_t<T> b,
                  LocalVector<T>& y);
template <class T>
void add_column_sums(std::type_identity_t<T> a, const LocalMatrix<T>& m, std::type_identity_t<T> b,
                     LocalVector<T>& y);

// The rest is for DENSE matrices only.

/// y = a diag(op(M) op(N)) + b y, without forming the product, which must be square
template <class T>
void add_product_diagonal(std::type_identity_t<T> a, const LocalMatrix<T>& m, Transpose op_m,
                          const LocalMatrix<T>& n, Transpose op_n, std::type_identity_t<T> b,
                          LocalVector<T>& y);
/// y = a diag(op(M) op(M)^H) + b y: the squared norms of the rows of op(M)
template <class T>
void add_gram_diagonal(std::type_identity_t<T> a, const LocalMatrix<T>& m, Transpose op,
                       std::type_identity_t<T> b, LocalVector<T>& y) {
  const bool by_rows = op == Transpose::none;
  add_product_diagonal(a, m, by_rows ? op : Transpose::conjugate, m,
                       by_rows ? Transpose::conjugate : Transpose::none, b, y);
}

/// y[i] = M(i, map[i]), or zero where i has no target
template <class T>
void gather_from_rows(const LocalMatrix<T>& m, const IndexMap& map, LocalVector<T>& y);

/// After writing through a view, call the matrix's values_changed().
template <class T>
StridedView<T> row_view(const LocalMatrix<T>& m, Index i);
template <class T>
StridedView<T> column_view(const LocalMatrix<T>& m, Index j);
template <class T>
StridedView<T> diagonal_view(const LocalMatrix<T>& m);

template <class T>
void replace_diagonal(LocalMatrix<T>& m, const LocalVector<T>& x) {
  diagonal_view(m).copy_from(x);
  m.values_changed();
}

/// y = all rows, end to end
template <class T>
void flatten(const LocalMatrix<T>& m, LocalVector<T>& y);
/// The reverse, into a matrix that has its shape already.
template <class T>
void unflatten(const LocalVector<T>& x, LocalMatrix<T>& m);

}  // namespace krylith
