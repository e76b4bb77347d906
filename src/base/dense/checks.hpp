// The checks on the operands of dense matrices' operations.
#pragma once

#include "krylith/base/dense/arrays.hpp"
#include "krylith/base/operands.hpp"

namespace krylith {

/// Whether two matrices on one backend may share an entry. It is exact for two blocks of one larger matrix.
template <class T>
bool may_overlap(const Dense<T>& a, const Dense<T>& b) {
  if (a.entries() == 0 || b.entries() == 0) return false;
  const auto address = [](const Dense<T>& m) { return reinterpret_cast<std::uintptr_t>(m.values.data()); };
  if (address(b) < address(a)) return may_overlap(b, a);
  const auto distance = static_cast<Count>((address(b) - address(a)) / sizeof(T));
  if (distance >= a.span()) return false;
  if (a.line_stride() != b.line_stride() && b.lines() > 1) return true;
  const Count place = distance % a.line_stride();  // Where b's lines start, within a's
  return place < a.line_length() || place + b.line_length() > a.line_stride();
}

template <class T>
void require_apart(std::string_view name, const Dense<T>& a, std::string_view other_name,
                   const Dense<T>& other) {
  if (may_overlap(a, other)) fail("{} and {} overlap in memory, but must lie apart", name, other_name);
}

}  // namespace krylith
