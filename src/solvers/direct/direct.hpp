// A sparse direct solve, by SuperLU.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// The LU factors, as an operator: a Krylov solver with this as its preconditioner refines the answer. They
/// are made and applied on the host, in double precision, wherever the matrix lives. The set-up throws
/// OutOfMemory before it factors, if their predicted size is too large.
template <class T>
struct Direct : MatrixPreconditioner<T> {
  explicit Direct(const LocalMatrix<T>& a, const DirectOptions& options = {});
};

}  // namespace krylith
