#include "krylith/base/algebra/arithmetic.hpp"

#include "krylith/base/algebra/edit.hpp"
#include "krylith/base/algebra/index_lists.hpp"
#include "krylith/base/dense/algebra.hpp"
#include "krylith/base/operands.hpp"
#include "krylith/base/storage/blocks.hpp"
#include "krylith/kernels/algebra/unions.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
In<T> one_for_each(const LocalVector<T>& d, Index count, std::string_view lines, const LocalMatrix<T>& a) {
  if (d.size() != count) fail("there are {} values for the {} {} of the matrix", d.size(), count, lines);
  if (count > 0) require_same_place("the vector", *d.backend(), "the matrix", *a.backend());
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

template <class T>
EntryEdit<T> edit_of(Entries part) {
  return {.on_diagonal = part != Entries::off_diagonal, .off_diagonal = part != Entries::diagonal};
}

/// The stored values that an edit would change in each row.
template <class T>
Array<Index> tally_of(const LocalMatrix<T>& a, EntryEdit<T> edit) {
  Array<Index> tally = zeros<Index>(a.rows(), a.backend());
  edit.tally = tally;
  visit_entries(a, edit);
  return tally;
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
  edit_entries(a, {.left = one_for_each(d, a.rows(), "rows", a)});
}

template <class T>
void scale_columns(const LocalVector<T>& d, LocalMatrix<T>& a) {
  edit_entries(a, {.right = one_for_each(d, a.cols(), "columns", a)});
}

template <class T>
void scale_rows_and_columns(const LocalVector<T>& left, const LocalVector<T>& right, LocalMatrix<T>& a) {
  edit_entries(a, {one_for_each(left, a.rows(), "rows", a), one_for_each(right, a.cols(), "columns", a)});
}

template <class T>
void scale_entries(std::type_identity_t<T> factor, LocalMatrix<T>& a, Entries part) {
  if (part == Entries::all) return a.scale(factor);
  EntryEdit<T> edit = edit_of<T>(part);
  edit.factor = factor;
  edit_entries(a, edit);
}

template <class T>
void shift_entries(std::type_identity_t<T> amount, LocalMatrix<T>& a, Entries part) {
  if (part == Entries::diagonal)
    return add_to_diagonal(LocalVector<T>(std::min(a.rows(), a.cols()), amount, a.backend()), a);
  // An entry that is stored in several pieces would be shifted several times.
  if (a.format() != Format::dense) {
    if (scan(tally_of<T>(a, {.skips_zeros = true}), max_index + 1).total != a.nonzeros())
      a.replace_entries(LocalMatrix<T>(a.to_csr()));
  }
  EntryEdit<T> edit = edit_of<T>(part);
  edit.shift = amount, edit.skips_zeros = true;
  edit_entries(a, edit);
}

template <class T>
void add_to_diagonal(const LocalVector<T>& d, LocalMatrix<T>& a) {
  const BackendPtr backend = a.backend();
  const Index n = std::min(a.rows(), a.cols());
  EntryEdit<T> edit = edit_of<T>(Entries::diagonal);
  edit.shifts = one_for_each(d, n, "diagonal entries", a);
  const Array<Index> tally = tally_of(a, edit);
  if (reduce(backend, n, CountUnfitRows<T>{tally, d}) == 0) return edit_entries(a, edit);
  const Array<T> padded = zeros<T>(a.rows(), backend);
  d.array().copy_to(padded.data(), *backend);
  const LocalMatrix<T> diagonal(Dia<T>{a.rows(), a.cols(), zeros<Index>(1, backend), padded});
  a.replace_entries(add(1, a, 1, diagonal));
}

template <class T>
LocalVector<T> inverse_diagonal(const LocalMatrix<T>& a) {
  const Array<T> values = a.checked_csr().diagonal();
  if (const auto singular = reduce(a.backend(), values.size(), InvertValues<T>{values})) {
    const auto row = static_cast<Index>(singular.position());
    throw SingularMatrix(fmt::format("the diagonal entry of row {} (counted from 0) has no inverse", row),
                         row);
  }
  return LocalVector<T>(values);
}

#define INSTANTIATE(T)                                                                                 \
  template LocalMatrix<T> add<T>(T, const LocalMatrix<T>&, T, const LocalMatrix<T>&);                  \
  template void scale_rows(const LocalVector<T>&, LocalMatrix<T>&);                                    \
  template void scale_columns(const LocalVector<T>&, LocalMatrix<T>&);                                 \
  template void scale_rows_and_columns(const LocalVector<T>&, const LocalVector<T>&, LocalMatrix<T>&); \
  template void scale_entries<T>(T, LocalMatrix<T>&, Entries);                                         \
  template void shift_entries<T>(T, LocalMatrix<T>&, Entries);                                         \
  template void add_to_diagonal(const LocalVector<T>&, LocalMatrix<T>&);                               \
  template LocalVector<T> inverse_diagonal(const LocalMatrix<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
