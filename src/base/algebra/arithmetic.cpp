#include "krylith/base/algebra/arithmetic.hpp"

#include <algorithm>
#include <bit>

#include "krylith/base/algebra/index_lists.hpp"
#include "krylith/base/dense/algebra.hpp"
#include "krylith/base/operands.hpp"
#include "krylith/base/storage/blocks.hpp"
#include "krylith/kernels/algebra/edits.hpp"
#include "krylith/kernels/algebra/unions.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// Runs an edit over the arrays of each format, as they are: unsorted, with repeats, or the caller's.
template <class T>
struct Editor {
  Backend& backend;
  EntryEdit<T> edit;

  template <class Slots>
  void run(const auto& a, const Array<T>& values, const Slots& slots) const {
    backend.run(values.size(), EditSlots<T, Slots>{slots, a.rows, a.cols, values, edit});
  }

  void operator()(const Csr<T>& a) const {
    const int lanes =
        std::bit_floor<unsigned>(std::clamp<Count>(a.values.size() / 2 / (a.rows + 1.0), 1, 32));
    backend.run(a.rows, EditRows<T>{lanes, {a.rows, view(a.row_offsets), a.columns}, a.values, edit});
  }
  void operator()(const Dense<T>& a) const {
    run(a, a.values.slice(0, a.span()), DenseSlots{a.line_stride(), a.by_rows()});
  }
  void operator()(const Coo<T>& a) const { run(a, a.values, CooSlots{a.row_indices, a.columns}); }
  void operator()(const Ell<T>& a) const { run(a, a.values, ColumnMajorSlots{a.rows, a.columns}); }
  void operator()(const Hyb<T>& a) const { (*this)(a.ell), (*this)(a.coo); }
  void operator()(const Dia<T>& a) const { run(a, a.values, ColumnMajorSlots{a.rows, {}, a.offsets}); }
  void operator()(const Bcsr<T>& a) const {
    const Array<Index> block_rows(a.columns.size(), a.columns.backend());
    backend.run(a.row_offsets.size() - 1, RowOfEachEntry{4, view(a.row_offsets), block_rows});
    run(a, a.values, BcsrSlots{a.block_size, {block_rows, a.columns}});
  }
};

template <class T>
void visit_entries(const LocalMatrix<T>& a, EntryEdit<T> edit) {
  edit.skips_zeros = a.format() == Format::dia || a.format() == Format::bcsr;
  std::visit(Editor<T>{*a.backend(), edit}, a.arrays());
}

template <class T>
void edit_entries(LocalMatrix<T>& a, const EntryEdit<T>& edit) {
  visit_entries(a, edit);
  a.values_changed();
}

/// One for each of `count` rows or columns.
template <class T>
In<T> checked_factors(const LocalVector<T>& d, Index count, std::string_view lines, const LocalMatrix<T>& a) {
  if (d.size() != count) fail("there are {} factors for the {} {} of the matrix", d.size(), count, lines);
  if (count > 0) require_same_place("the vector of factors", *d.backend(), "the matrix", *a.backend());
  return d;
}

template <class T>
Csr<T> add_csr(T alpha, const CheckedCsr<T>& a, T beta, const CheckedCsr<T>& b) {
  const BackendPtr& backend = a.backend();
  const WeightedSum<T> sum{alpha, a.layout(), beta, b.layout()};
  if (same_pattern(a, b)) {
    const CheckedCsr<T> c(a.owned(), {a.entries(), backend});
    backend->run(a.entries(), AddOnOnePattern<T>{sum, c.values});
    return c.arrays();
  }
  const Array<Index> lengths(a.rows, backend);
  backend->run(a.rows, CountUnion{a.view(), b.view(), lengths});
  Csr<T> c = csr_with_lengths<T>(lengths, a.cols, a.entries() + b.entries());
  backend->run(a.rows, AddOnUnion<T>{sum, view(c.row_offsets), c.columns, c.values});
  return c;
}

}  // namespace

template <class T>
LocalMatrix<T> add(std::type_identity_t<T> alpha, const LocalMatrix<T>& a, std::type_identity_t<T> beta,
                   const LocalMatrix<T>& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols())
    fail("a {} x {} matrix cannot be added to a {} x {} one", a.rows(), a.cols(), b.rows(), b.cols());
  require_same_place("one matrix", *a.backend(), "the other", *b.backend());
  if (a.format() != Format::dense || b.format() != Format::dense)
    return LocalMatrix<T>(add_csr(alpha, a.checked_csr(), beta, b.checked_csr()));
  LocalMatrix<T> sum;
  add(alpha, a, beta, b, sum);
  return sum;
}

template <class T>
void scale_rows(const LocalVector<T>& d, LocalMatrix<T>& a) {
  edit_entries(a, {.left = checked_factors(d, a.rows(), "rows", a)});
}

template <class T>
void scale_columns(const LocalVector<T>& d, LocalMatrix<T>& a) {
  edit_entries(a, {.right = checked_factors(d, a.cols(), "columns", a)});
}

template <class T>
void scale_rows_and_columns(const LocalVector<T>& left, const LocalVector<T>& right, LocalMatrix<T>& a) {
  edit_entries(a,
               {checked_factors(left, a.rows(), "rows", a), checked_factors(right, a.cols(), "columns", a)});
}

#define INSTANTIATE(T)                                                                \
  template LocalMatrix<T> add<T>(T, const LocalMatrix<T>&, T, const LocalMatrix<T>&); \
  template void scale_rows(const LocalVector<T>&, LocalMatrix<T>&);                   \
  template void scale_columns(const LocalVector<T>&, LocalMatrix<T>&);                \
  template void scale_rows_and_columns(const LocalVector<T>&, const LocalVector<T>&, LocalMatrix<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
