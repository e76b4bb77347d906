// The order in which the rows of a triangular system can be worked on. Private.
#pragma once

#include "krylith/base/algebra/ordering.hpp"
#include "krylith/base/storage/checked_csr.hpp"
#include "krylith/kernels/triangular.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// Colours that rise with the row along every coupling, so that each entry stays in its triangle.
Colouring find_levels(const Pattern& a);

/// A matrix with its rows and columns in the order of `levels`.
template <class T>
struct ByLevels {
  ByLevels(const LocalMatrix<T>& a, RowOrder order);

  Colouring levels;
  CheckedCsr<T> matrix;  ///< In arrays of its own
};

/// One stretch for each level that is wide enough to repay a launch, and one for each run of the others.
std::vector<kernels::Stretch> plan_stretches(const std::vector<Index>& starts, const Pattern& triangle);

}  // namespace krylith
