// Incomplete factorisations on a pattern, made and applied where the matrix lives.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// ILU(p). It keeps symmetry, unless zeros on the diagonal make it permute the rows by a matching, which is
/// found on the host.
template <class T>
struct Ilu : MatrixPreconditioner<T> {
  explicit Ilu(const LocalMatrix<T>& a, const IluOptions& options = {}, RowOrder order = RowOrder::given);
};

/// IC(p), for a Hermitian matrix whose diagonal has one sign. It is always definite: if a pivot changes its
/// sign, it starts again with a larger diagonal.
template <class T>
struct IncompleteCholesky : MatrixPreconditioner<T> {
  explicit IncompleteCholesky(const LocalMatrix<T>& a, const IluOptions& options = {});
};

/// ILU(p) with a few parallel sweeps in place of the elimination, and of each triangular solve.
template <class T>
struct FixedPointIlu : MatrixPreconditioner<T> {
  explicit FixedPointIlu(const LocalMatrix<T>& a, const IluOptions& options = {});
};

/// Keeps the large entries wherever they arise. With `pivot`, it factors on the host, after a matching that
/// puts large entries on the diagonal.
template <class T>
struct Ilut : MatrixPreconditioner<T> {
  explicit Ilut(const LocalMatrix<T>& a, const IlutOptions& options = {});
};

}  // namespace krylith
