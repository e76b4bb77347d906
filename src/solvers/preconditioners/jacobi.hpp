// The Jacobi preconditioner.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"

namespace krylith {

/// Divides by the diagonal of a square matrix; where that is zero, by the largest entry of the row.
template <class T>
class Jacobi : public MatrixPreconditioner<T> {
 public:
  explicit Jacobi(const LocalMatrix<T>& a);

  /// Whether the diagonal is all positive or all negative, as that of a definite matrix is.
  [[nodiscard]] bool has_one_sign() const { return this->matrix().analysis().diagonal_has_one_sign(); }
};

}  // namespace krylith
