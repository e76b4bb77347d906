#include "krylith/base/assembly/dirichlet.hpp"

#include "krylith/base/algebra/arithmetic.hpp"
#include "krylith/base/algebra/edit.hpp"
#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/base/vectors/support.hpp"
#include "krylith/kernels/assembly.hpp"

namespace krylith {

using namespace kernels;

template <class T>
DirichletConditions<T>::DirichletConditions(Index unknowns, const Array<Index>& fixed) {
  if (unknowns < 0) fail("a system cannot have {} unknowns", unknowns);
  if (fixed.size() > max_index) fail("a list of {} fixed unknowns is too long", fixed.size());
  check_indices("fixed", fixed, unknowns);
  const BackendPtr& backend = fixed.backend();
  fixed_ = fixed.clone(backend), places_ = {unknowns, backend};
  fill(places_, 1);
  backend->run(fixed.size(), NoteLastPlaces{fixed, places_});
  backend->run(unknowns, NegateIndices{places_});
}

template <class T>
void DirichletConditions<T>::eliminate(LocalMatrix<T>& a) {
  const BackendPtr& backend = places_.backend();
  const Index n = places_.size(), count = fixed_.size();
  if (a.rows() != n || a.cols() != n)
    fail("the matrix is {} x {}, but the conditions are for {} unknowns", a.rows(), a.cols(), n);
  require_same_place("the matrix", *a.backend(), "the list of fixed unknowns", *backend);
  // A second pass would find the columns empty, and forget them.
  if (a.version() == version_) return;

  const CheckedCsr<T> csr = a.checked_csr();
  LocalMatrix<T> columns(
      extract_csr(FixedColumns<T>{csr.layout(), places_}, n, count, csr.entries(), backend));
  const Array<T> diagonal(count, backend);
  ReadFixedDiagonal<T> read{csr.layout(), fixed_, places_, diagonal};
  if (reduce(backend, count, read) > 0) {
    LocalVector<T> raises(n, T{}, backend);
    read.raises = raises;
    reduce(backend, count, read);
    add_to_diagonal(raises, a);
  }
  edit_entries<T>(a, {.on_diagonal = false, .cleared = places_});
  columns_ = std::move(columns), diagonal_ = diagonal, version_ = a.version();
}

template <class T>
void DirichletConditions<T>::check(const LocalVector<T>& b) const {
  if (b.rows() != places_.size())
    fail("the right-hand side has {} rows, but the conditions are for {} unknowns", b.rows(), places_.size());
  require_same_place("the right-hand side", *b.backend(), "the list of fixed unknowns", *places_.backend());
}

template <class T>
void DirichletConditions<T>::set_fixed_rows(const T* values, LocalVector<T>& b) const {
  for (Count j = 0; j < b.columns(); ++j) {
    b.backend()->run(fixed_.size(),
                     SetFixedRows<T>{fixed_, places_, diagonal_,
                                     values ? values + j * fixed_.size() : nullptr, b.data() + j * b.rows()});
  }
}

template <class T>
void DirichletConditions<T>::impose(const LocalVector<T>& values, LocalVector<T>& b) const {
  if (version_ == 0) fail("the conditions need the matrix first; call eliminate()");
  check(b);
  if (values.rows() != fixed_.size())
    fail("there are {} values for {} fixed unknowns", values.rows(), fixed_.size());
  if (fixed_.empty()) return;
  check_operands(b.rows(), values.rows(), b.backend(), "the vector of values", values, "the right-hand side",
                 b);
  columns_.apply_add(T{-1}, values, b);
  set_fixed_rows(values.data(), b);
}

template <class T>
void DirichletConditions<T>::impose_zeros(LocalVector<T>& b) const {
  check(b);
  set_fixed_rows(nullptr, b);
}

#define INSTANTIATE(T) template class DirichletConditions<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
