#include "krylith/base/algebra/extract.hpp"

#include "krylith/base/algebra/index_lists.hpp"
#include "krylith/base/operands.hpp"
#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/kernels/algebra/selection.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
LocalMatrix<T> cut_out(const LocalMatrix<T>& matrix, const Window& window) {
  const CheckedCsr<T> a = matrix.checked_csr();
  const BackendPtr& backend = a.backend();
  const Array<Index> skipped(window.height, backend), lengths(window.height, backend);
  backend->run(window.height, FindRuns{a.view(), window, skipped, lengths});
  const Csr<T> part = csr_with_lengths<T>(lengths, window.width, a.entries());
  backend->run(window.height, CopyRuns<T>{a.lanes(), a.layout(), window, skipped, view(part.row_offsets),
                                          part.columns, part.values});
  return LocalMatrix<T>(part);
}

/// The rows, and `cols` of the columns, which go to their places.
template <class T>
LocalMatrix<T> select(const CheckedCsr<T>& a, const Array<Index>& rows, const Array<Index>& places,
                      Index cols) {
  const BackendPtr& backend = a.backend();
  const Array<Index> lengths(rows.size(), backend);
  backend->run(rows.size(), CountSelected{a.view(), {rows, places}, cols == a.cols, lengths});
  const Csr<T> part = csr_with_lengths<T>(lengths, cols, rows.size() * a.longest_row);
  const SelectedRows<T> selected{
      a.layout(), {rows, places}, view(part.row_offsets), part.columns, part.values};
  if (a.longest_row <= SortSelected<T>::capacity) {
    backend->run(rows.size(), SortSelected<T>{selected});
  } else {
    backend->run(rows.size(), CopySelected<T>{selected});
  }
  return LocalMatrix<T>(part);  // Sorts any rows that need it.
}

}  // namespace

template <class T>
LocalMatrix<T> submatrix(const LocalMatrix<T>& a, const Array<Index>& rows, const Array<Index>& cols) {
  check_list("rows", rows, a.rows(), *a.backend());
  if (rows.size() > max_index) fail("{} rows are too many for one matrix", rows.size());
  return select(a.checked_csr(), rows, places_in_list("cols", cols, a.cols(), a.backend()), cols.size());
}

template <class T>
LocalMatrix<T> submatrix(const LocalMatrix<T>& a, Index first_row, Index first_col, Index height,
                         Index width) {
  if (std::min({first_row, first_col, height, width}) < 0 || height > a.rows() - first_row ||
      width > a.cols() - first_col) {
    fail("a {} x {} matrix has no {} x {} part that starts at ({}, {})", a.rows(), a.cols(), height, width,
         first_row, first_col);
  }
  return cut_out(a, {first_row, first_col, height, width});
}

template <class T>
LocalMatrix<T> permute(const LocalMatrix<T>& a, const Array<Index>& order) {
  require_square("a permutation", a);
  require_size("order", order.size(), a.rows());
  return select(a.checked_csr(), order, places_in_list("order", order, a.cols(), a.backend()), a.cols());
}

template <class T>
LocalMatrix<T> lower_triangle(const LocalMatrix<T>& a, WithDiagonal diagonal) {
  return cut_out(a, {0, 0, a.rows(), a.cols(), -max_index, diagonal == WithDiagonal::yes ? 0 : -1});
}

template <class T>
LocalMatrix<T> upper_triangle(const LocalMatrix<T>& a, WithDiagonal diagonal) {
  return cut_out(a, {0, 0, a.rows(), a.cols(), diagonal == WithDiagonal::yes ? 0 : 1, max_index});
}

template <class T>
LocalMatrix<T> drop_small(const LocalMatrix<T>& a, double threshold) {
  if (!(threshold >= 0)) fail("the threshold is {}, but must be at least 0", threshold);
  const CheckedCsr<T> csr = a.checked_csr();
  return LocalMatrix<T>(extract_csr(LargeEntries<T>{csr.layout(), threshold}, csr.rows, csr.cols,
                                    csr.entries(), csr.backend()));
}

#define INSTANTIATE(T)                                                                                \
  template LocalMatrix<T> submatrix(const LocalMatrix<T>&, const Array<Index>&, const Array<Index>&); \
  template LocalMatrix<T> submatrix(const LocalMatrix<T>&, Index, Index, Index, Index);               \
  template LocalMatrix<T> permute(const LocalMatrix<T>&, const Array<Index>&);                        \
  template LocalMatrix<T> lower_triangle(const LocalMatrix<T>&, WithDiagonal);                        \
  template LocalMatrix<T> upper_triangle(const LocalMatrix<T>&, WithDiagonal);                        \
  template LocalMatrix<T> drop_small(const LocalMatrix<T>&, double);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
