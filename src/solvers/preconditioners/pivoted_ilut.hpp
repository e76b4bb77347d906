// ILUT with a matching, a reordering and pivoting. Private.
#pragma once

#include "krylith/base/local_matrix.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// Factors on the host, and applies the factors where the matrix lives.
template <class T>
Prepared<T> set_up_pivoted_ilut(const LocalMatrix<T>& a, const IlutOptions& options);

}  // namespace krylith
