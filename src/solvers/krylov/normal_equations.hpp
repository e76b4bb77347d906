// The matrix on which LSQR's preconditioner is built.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith {

/// A^H A, or just its diagonal. One full row of A would make the rest dense.
template <class T>
LocalMatrix<T> normal_equations(const LocalMatrix<T>& a, bool diagonal_only);

}  // namespace krylith
