// The order in which the rows of a triangular system can be worked on. Private.
#pragma once

#include "krylith/base/algebra/ordering.hpp"
#include "krylith/base/storage/checked_csr.hpp"
#include "krylith/kernels/triangular.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// Items in groups, such that none depends on its own group or a later one.
struct Levels {
  std::vector<Index> starts;
  Array<kernels::Chain> chains = {};  ///< The items. If there are none, the items are the rows.

  /// For the same rows, numbered from the end.
  [[nodiscard]] Levels reversed(Index rows) const;
  /// One stretch for each level that is wide enough to repay a launch, and one for each run of the others.
  [[nodiscard]] std::vector<kernels::Stretch> stretches(const Pattern& rows) const;
};

/// A matrix and its levels. Unless it is multicoloured, each entry stays in its triangle: a device gets the
/// rows level by level, and the host, whose caches like the order that they have, gets chains of them.
template <class T>
struct ByLevels {
  ByLevels(const LocalMatrix<T>& a, RowOrder row_order);

  CheckedCsr<T> matrix;  ///< It may share the given arrays.
  Array<Index> order;    ///< The given row that each of its rows was
  Levels levels;
};

}  // namespace krylith
