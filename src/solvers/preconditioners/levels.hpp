// The order in which the rows of a triangular system can be worked on. Private.
#pragma once

#include "krylith/base/algebra/ordering.hpp"
#include "krylith/base/storage/checked_csr.hpp"
#include "krylith/kernels/triangular.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// Colours whose rows can be worked on at once. On the host they are made of chains: runs of consecutive rows
/// that may depend on each other, and keep the caches' and prefetchers' sense of place.
struct Levels : Colouring {
  Array<std::uint8_t> continues = {};  ///< As kernels::Stretch has it, with one more at the end

  /// For the same rows, numbered from the end. It has no `order`.
  [[nodiscard]] Levels reversed() const;
  /// One stretch for each level that is wide enough to repay a launch, and one for each run of the others.
  [[nodiscard]] std::vector<kernels::Stretch> stretches(const Pattern& rows) const;
};

/// A matrix with its rows and columns in the order of `levels`. In the given order, each entry stays in its
/// triangle.
template <class T>
struct ByLevels {
  ByLevels(const LocalMatrix<T>& a, RowOrder order);

  Levels levels;
  CheckedCsr<T> matrix;  ///< In arrays of its own
};

}  // namespace krylith
