// Elimination with a threshold and pivoting, row by row on the host.
#pragma once

#include "krylith/solvers/direct/host_matrix.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// A with its columns in the order `columns` is about (I + lower) (diagonal + upper).
template <class V>
struct IncompleteFactors {
  HostMatrix<V> lower, upper;
  std::vector<V> diagonal;
  std::vector<Index> columns;
};

/// The matrix is scaled, so that its entries are at most about 1.
template <class V>
IncompleteFactors<V> factor_incompletely(const HostMatrix<V>& a, const IlutOptions& options);

}  // namespace krylith
