// Copies between a dense matrix's rows or columns and vectors.
#include "krylith/base/dense/algebra.hpp"
#include "krylith/base/dense/checks.hpp"
#include "krylith/base/vectors/support.hpp"
#include "krylith/kernels/vectors/moves.hpp"

namespace krylith {
namespace {

/// Copies row or column `index` to x, or from it. An empty x is made if `output` points to it.
template <class T>
void copy_line(const Dense<T>& a, bool is_row, Index index, const LocalVector<T>& x, LocalVector<T>* output) {
  const std::string_view noun = is_row ? "row" : "column";
  const Index lines = is_row ? a.rows : a.cols, length = is_row ? a.cols : a.rows;
  if (index < 0 || index >= lines) fail("there is no {} {} in a matrix that has {}", noun, index, lines);
  const BackendPtr& backend = a.values.backend();
  if (output != nullptr && x.size() == 0) *output = LocalVector<T>(Array<T>(length, backend));
  if (x.size() != length || x.columns() != 1)
    fail("x is {} x {}, but the {} has {} entries", x.rows(), x.columns(), noun, length);
  require_same_place("x", *x.backend(), "the matrix", *backend);
  if (length == 0) return;
  if (share_memory(a.values, x.array()))
    require_apart("x", columns_of(x), noun,
                  is_row ? a.block(index, 0, 1, length) : a.block(0, index, length, 1));
  T* line = a.values.data() + index * (is_row ? a.row_stride() : a.column_stride());
  const Count step = is_row ? a.column_stride() : a.row_stride();
  const auto scope = profile_passes("copy a dense line", x, 2);
  using Copy = kernels::AddStrided<T>;
  for_each_element(*backend, length,
                   output != nullptr ? Copy{{}, T{1}, line, step, T{}, x.array(), 1}
                                     : Copy{{}, T{1}, x, 1, T{}, line, step});
}

}  // namespace

template <class T>
void extract_row(const LocalMatrix<T>& a, Index i, LocalVector<T>& x) {
  copy_line(a.template arrays<Dense>(), true, i, x, &x);
}

template <class T>
void extract_column(const LocalMatrix<T>& a, Index j, LocalVector<T>& x) {
  copy_line(a.template arrays<Dense>(), false, j, x, &x);
}

template <class T>
void replace_row(LocalMatrix<T>& a, Index i, const LocalVector<T>& x) {
  copy_line<T>(a.template arrays<Dense>(), true, i, x, nullptr);
  a.values_changed();
}

template <class T>
void replace_column(LocalMatrix<T>& a, Index j, const LocalVector<T>& x) {
  copy_line<T>(a.template arrays<Dense>(), false, j, x, nullptr);
  a.values_changed();
}

#define INSTANTIATE(T)                                                         \
  template void extract_row(const LocalMatrix<T>&, Index, LocalVector<T>&);    \
  template void extract_column(const LocalMatrix<T>&, Index, LocalVector<T>&); \
  template void replace_row(LocalMatrix<T>&, Index, const LocalVector<T>&);    \
  template void replace_column(LocalMatrix<T>&, Index, const LocalVector<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
