// What the dense suite asks of cuBLAS and cuSOLVER, or of OpenBLAS.
#pragma once

#include "bench/peers/peers.hpp"

namespace krylith::bench {

/// `count` matrices of n x n, stored by columns, and as many vectors. Those of `definite` are positive
/// definite.
struct DenseJob {
  Index n, count;
  const double *a, *definite, *x;
  double* out;  ///< With room for the matrices

  [[nodiscard]] Count entries() const { return Count{n} * n * count; }
};

// Like ours, their factorizations leave the matrix as it was, and learn whether they failed. So each starts
// with a copy, and on a GPU ends with a wait.
DenseRoutines openblas_dense(const DenseJob& job);
DenseRoutines cuda_dense(const DenseJob& job);

}  // namespace krylith::bench
