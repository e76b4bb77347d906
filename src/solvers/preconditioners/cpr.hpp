// The two-stage preconditioner of reservoir simulators: constrained pressure residual.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// For a Jacobian whose unknowns come cell by cell. It corrects the pressure alone, by default with
/// multigrid, and then all unknowns, by default with ILU(0).
template <class T>
struct Cpr : MatrixPreconditioner<T> {
  explicit Cpr(const LocalMatrix<T>& a, const CellLayout& cells = {}, InverseFactory<T> pressure = nullptr,
               InverseFactory<T> whole = nullptr);
};

}  // namespace krylith
