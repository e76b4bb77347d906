// The index arrays that all the systems of a batch share. They are those of one small matrix, so the host
// makes them.
#pragma once

#include "krylith/base/array.hpp"
#include "krylith/kernels/systems/preconditioner.hpp"
#include "krylith/solvers/automatic/options.hpp"

namespace krylith {

struct BatchPattern {
  /// Checks the pattern, settles an automatic preconditioner, and sends the result to the backend.
  BatchPattern(Index rows, const Array<Index>& row_offsets, const Array<Index>& row_columns,
               Preconditioner asked, const BackendPtr& backend);

  Preconditioner preconditioner;
  Array<Index> memory;  ///< Of all the arrays below
  kernels::In<Index> offsets, columns;
  kernels::FactorPattern factors = {};
};

}  // namespace krylith
