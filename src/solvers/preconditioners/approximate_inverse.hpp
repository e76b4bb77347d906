// Sparse approximations of the inverse itself, so that applying one takes only products.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// G^H G, with a lower triangular G such that G A G^H is near the identity. For a Hermitian definite matrix.
template <class T>
struct Fsai : MatrixPreconditioner<T> {
  explicit Fsai(const LocalMatrix<T>& a, const ApproximateInverseOptions& options = {});
};

/// The M on a pattern that minimises the Frobenius norm of I - M A.
template <class T>
struct Spai : MatrixPreconditioner<T> {
  explicit Spai(const LocalMatrix<T>& a, const ApproximateInverseOptions& options = {});
};

}  // namespace krylith
