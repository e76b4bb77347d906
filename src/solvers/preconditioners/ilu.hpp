// Incomplete LU factorisations. They are made on the host, and applied where the matrix lives, by one thread
// at a time.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// ILU(0): the factors have the matrix's pattern. It keeps symmetry, unless zeros on the diagonal make it
/// permute the columns.
template <class T>
struct Ilu : MatrixPreconditioner<T> {
  explicit Ilu(const LocalMatrix<T>& a);
};

/// Keeps the large entries wherever they arise, after a matching that puts large entries on the diagonal.
template <class T>
struct Ilut : MatrixPreconditioner<T> {
  explicit Ilut(const LocalMatrix<T>& a, const IlutOptions& options = {});
};

}  // namespace krylith
