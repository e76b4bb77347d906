// The inverse of the diagonal, or of the blocks along it.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// Divides by the diagonal of a square matrix; where that is zero, by the largest entry of the row.
template <class T>
struct Jacobi : MatrixPreconditioner<T> {
  explicit Jacobi(const LocalMatrix<T>& a);

  /// Whether the diagonal is all positive or all negative, as that of a definite matrix is.
  [[nodiscard]] bool has_one_sign() const { return this->matrix().analysis().diagonal_has_one_sign(); }
};

/// Blocks of consecutive rows. Its set-up throws SingularMatrix, naming the rows, if one has no inverse.
template <class T>
struct BlockJacobi : MatrixPreconditioner<T> {
  explicit BlockJacobi(const LocalMatrix<T>& a, const BlockJacobiOptions& options = {});
};

/// What Jacobi multiplies by.
template <class T>
Array<T> jacobi_factors(const LocalMatrix<T>& a);
/// What block Jacobi multiplies by, in BCSR.
template <class T>
LocalMatrix<T> block_jacobi_factors(const LocalMatrix<T>& a, Index block_size);

}  // namespace krylith
