// What the preconditioners that are made of other operators share. Private.
#pragma once

#include "krylith/base/operands.hpp"
#include "krylith/base/storage/storage.hpp"
#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"

namespace krylith {

/// The approximate inverse of one part of a matrix, ready for use.
template <class T>
class PartInverse {
 public:
  PartInverse() = default;
  PartInverse(const LocalMatrix<T>& part, const InverseFactory<T>& factory) {
    if (part.rows() == 0) return;
    m_ = factory(part);
    if (!m_ || m_->rows() != part.rows() || m_->cols() != part.rows())
      fail("the inverse for a block of {} rows has another size", part.rows());
    require_same_place("the inverse of a block", *m_->backend(), "the matrix", *part.backend());
    prepared_ = m_->prepare(100);
  }

  void apply(const T* x, const kernels::Epilogue<T>& out) const {
    if (m_) prepared_.faster ? prepared_.faster(x, out) : m_->multiply(x, out);
  }
  /// The whole is recordable only if each part is, and varies if any does.
  template <class U>
  void add_traits_to(Prepared<U>& whole) const {
    whole.recordable &= prepared_.recordable, whole.varies |= prepared_.varies;
  }

 private:
  std::shared_ptr<const Operator<T>> m_;
  Prepared<T> prepared_{.recordable = true};
};

template <class T, class... Parts>
Prepared<T> made_of(Multiply<T> apply, const Parts&... parts) {
  Prepared<T> whole{.recordable = true, .iterations = 60, .faster = std::move(apply)};
  (parts.add_traits_to(whole), ...);
  return whole;
}

template <class Default, class T>
InverseFactory<T> or_default(InverseFactory<T> factory) {
  return factory ? factory : [](const LocalMatrix<T>& part) { return std::make_shared<Default>(part); };
}

template <class T>
StoragePtr<T> fast_product(const LocalMatrix<T>& a) {
  return make_fast_layout(a.checked_csr());
}

/// first, first + step, and so on
Array<Index> progression(Count size, const BackendPtr& backend, Index first = 0, Index step = 1);

/// The matrix whose row k picks entry picked[k] of a vector of this size.
template <class T>
LocalMatrix<T> picker(const Array<Index>& picked, Index size) {
  const auto rows = static_cast<Index>(picked.size());
  return LocalMatrix<T>(Csr<T>{rows, size, progression(rows + 1, picked.backend()), picked,
                               LocalVector<T>(rows, T{1}, picked.backend()).release()});
}

}  // namespace krylith
