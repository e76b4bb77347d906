// Block elimination of [A B; C D], whose Schur complement is taken as D - C diag(A)^-1 B.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// For saddle points, with the unknowns in any order. The second block is the constraints: the rows whose
/// diagonal is zero or has the rarer sign, or else those from `split` on.
template <class T>
struct Schur : MatrixPreconditioner<T> {
  /// Makes an approximate inverse of a block.
  using Factory = InverseFactory<T>;

  /// By default A gets multigrid and the complement Jacobi, which suits Stokes flow.
  explicit Schur(const LocalMatrix<T>& a, SchurForm form = SchurForm::triangular, Factory primary = nullptr,
                 Factory complement = nullptr, Index split = 0);
};

/// Eliminates an independent set of unknowns, whose A is diagonal, and does the same to the complement.
template <class T>
struct MultiElimination : MatrixPreconditioner<T> {
  /// The last complement gets ILU(0) by default.
  explicit MultiElimination(const LocalMatrix<T>& a, const EliminationOptions& options = {},
                            InverseFactory<T> last = nullptr);
};

}  // namespace krylith
