// Scales and a column for each row that put large entries on the diagonal.
#pragma once

#include "krylith/solvers/direct/host_matrix.hpp"

namespace krylith {

struct Matching {
  std::vector<Index>
      columns;  ///< For each row. Those of a structurally singular matrix include zero entries.
  std::vector<double> row_scales, column_scales;
};

/// Keeps the diagonal, and brings the largest entry of each row and column near 1.
template <class V>
Matching equilibrate(const HostMatrix<V>& a, bool symmetric);

/// Maximises the product of the matched entries. Scaled, those have magnitude 1 and no other has more.
template <class V>
Matching match(const HostMatrix<V>& a, bool symmetric);

}  // namespace krylith
