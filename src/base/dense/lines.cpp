// Copies between a dense matrix's rows or columns and vectors.
#include "krylith/base/dense/algebra.hpp"
#include "krylith/base/dense/checks.hpp"

namespace krylith {
namespace {

/// `noun` says what the columns of `a` are to the caller.
template <class T>
Dense<T> column_of(const Dense<T>& a, Index j, std::string_view noun) {
  if (j < 0 || j >= a.cols) fail("there is no {} {} in a matrix that has {}", noun, j, a.cols);
  return a.block(0, j, a.rows, 1);
}

template <class T>
void check_vector(const Dense<T>& column, const LocalVector<T>& x, std::string_view noun) {
  if (x.rows() != column.rows || x.columns() != 1)
    fail("x is {} x {}, but the {} has {} entries", x.rows(), x.columns(), noun, column.rows);
  require_same_place("x", *x.backend(), "the matrix", *column.values.backend());
  require_apart("x", columns_of(x), noun, column);
}

template <class T>
void extract(const Dense<T>& a, Index j, LocalVector<T>& x, std::string_view noun) {
  const Dense<T> column = column_of(a, j, noun);
  if (x.size() == 0) x = LocalVector<T>(Array<T>(a.rows, a.values.backend()));
  check_vector(column, x, noun);
  assign<T>(column, columns_of(x));
}

template <class T>
void replace(const Dense<T>& a, Index j, const LocalVector<T>& x, std::string_view noun) {
  const Dense<T> column = column_of(a, j, noun);
  check_vector(column, x, noun);
  assign<T>(columns_of(x), column);
}

}  // namespace

template <class T>
void extract_row(const LocalMatrix<T>& a, Index i, LocalVector<T>& x) {
  extract(a.template arrays<Dense>().transposed(), i, x, "row");
}

template <class T>
void extract_column(const LocalMatrix<T>& a, Index j, LocalVector<T>& x) {
  extract(a.template arrays<Dense>(), j, x, "column");
}

template <class T>
void replace_row(LocalMatrix<T>& a, Index i, const LocalVector<T>& x) {
  replace(a.template arrays<Dense>().transposed(), i, x, "row");
  a.values_changed();
}

template <class T>
void replace_column(LocalMatrix<T>& a, Index j, const LocalVector<T>& x) {
  replace(a.template arrays<Dense>(), j, x, "column");
  a.values_changed();
}

#define INSTANTIATE(T)                                                         \
  template void extract_row(const LocalMatrix<T>&, Index, LocalVector<T>&);    \
  template void extract_column(const LocalMatrix<T>&, Index, LocalVector<T>&); \
  template void replace_row(LocalMatrix<T>&, Index, const LocalVector<T>&);    \
  template void replace_column(LocalMatrix<T>&, Index, const LocalVector<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
