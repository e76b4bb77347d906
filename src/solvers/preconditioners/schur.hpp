// A block preconditioner for saddle points.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// For [A B; C D] in any order of the unknowns. The second block is the constraints: the rows whose diagonal
/// is zero or has the rarer sign. The Schur complement is taken as D - C diag(A)^-1 B. One thread at a time
/// may use it.
template <class T>
struct Schur : MatrixPreconditioner<T> {
  /// Makes an approximate inverse of a block.
  using Factory = std::function<std::shared_ptr<const Operator<T>>(const LocalMatrix<T>& block)>;

  /// By default A gets multigrid and the complement Jacobi, which suits Stokes flow.
  explicit Schur(const LocalMatrix<T>& a, SchurForm form = SchurForm::triangular, Factory primary = nullptr,
                 Factory complement = nullptr);
};

}  // namespace krylith
