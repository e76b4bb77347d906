// Changes the values of any format in its own arrays, even if they are unsorted or a caller's.
#pragma once

#include "krylith/base/local_matrix.hpp"
#include "krylith/kernels/algebra/edits.hpp"

namespace krylith {

/// For an edit that only keeps a tally.
template <class T>
void visit_entries(const LocalMatrix<T>& a, const kernels::EntryEdit<T>& edit);

template <class T>
void edit_entries(LocalMatrix<T>& a, const kernels::EntryEdit<T>& edit) {
  visit_entries(a, edit);
  a.values_changed();
}

}  // namespace krylith
