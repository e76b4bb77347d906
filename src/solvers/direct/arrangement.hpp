// A matrix made ready for elimination: scaled, with a full diagonal, and in an order that limits fill.
#pragma once

#include "krylith/solvers/direct/matching.hpp"

namespace krylith {

/// Entry (k, l) is A(rows[k], columns[l]) row_scales[k] column_scales[l]. Each diagonal entry is there, if
/// only as a zero. Rows are not sorted.
template <class V>
struct Arrangement {
  /// `reorder` takes the approximate minimum degree order.
  Arrangement(const HostMatrix<V>& a, const Matching& matching, bool reorder);

  HostMatrix<V> matrix;
  std::vector<Index> rows, columns;
  std::vector<double> row_scales, column_scales;
  double factor_entries = 0;  ///< Of L and U without pivoting. Known only with `reorder`.
};

}  // namespace krylith
