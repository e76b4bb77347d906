// One sweep of Gauss-Seidel or SOR from zero. A zero on the diagonal is treated as Jacobi treats it.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// A forward sweep: (D / omega + L)^-1.
template <class T>
struct GaussSeidel : MatrixPreconditioner<T> {
  explicit GaussSeidel(const LocalMatrix<T>& a, const RelaxationOptions& options = {},
                       RowOrder order = RowOrder::given);
};

/// A forward and a backward sweep, which keeps symmetry.
template <class T>
struct SymmetricGaussSeidel : MatrixPreconditioner<T> {
  explicit SymmetricGaussSeidel(const LocalMatrix<T>& a, const RelaxationOptions& options = {},
                                RowOrder order = RowOrder::given);
};

}  // namespace krylith
