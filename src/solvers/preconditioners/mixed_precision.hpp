// An inner solve in single precision. As the preconditioner of `richardson`, it is defect correction.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"

namespace krylith {

/// `inner` gets a copy of the matrix in single precision, scaled into its range.
template <class T>
struct MixedPrecision : MatrixPreconditioner<T> {
  MixedPrecision(const LocalMatrix<T>& a, InverseFactory<InSingle<T>> inner);
};

}  // namespace krylith
