// The peer of the incomplete factorisations on a GPU.
#pragma once

#include "krylith/base/function_operator.hpp"
#include "krylith/base/local_matrix.hpp"

namespace krylith::bench {

/// Factors the matrix with no fill, and returns the preconditioner.
FunctionOperator<double> cusparse_factors(const LocalMatrix<double>& matrix, bool cholesky);

}  // namespace krylith::bench
