// CSR whose arrays have been checked: the hub of all conversions.
#pragma once

#include "krylith/base/storage/pattern.hpp"
#include "krylith/kernels/epilogue.hpp"
#include "krylith/kernels/layouts.hpp"

namespace krylith {

template <class T>
struct CheckedCsr : Pattern {
  explicit CheckedCsr(const Csr<T>& a);
  CheckedCsr(const Pattern& pattern, Array<T> values) : Pattern(pattern), values(std::move(values)) {}
  /// Entries that are in the order of their rows keep their arrays; others are sorted.
  explicit CheckedCsr(const Coo<T>& a);

  Array<T> values;

  [[nodiscard]] Csr<T> arrays() const { return {rows, cols, offsets, columns, values}; }
  [[nodiscard]] Count bytes() const { return index_bytes() + values.bytes(); }
  [[nodiscard]] kernels::CsrLayout<T> layout() const { return {view(), values}; }

  /// With rising columns in each row, and repeats summed in the order that they were given.
  [[nodiscard]] CheckedCsr canonical() const;

  /// Rows must be sorted.
  [[nodiscard]] Array<T> diagonal() const;
};

}  // namespace krylith
