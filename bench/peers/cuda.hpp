// What the cuSPARSE and cuBLAS peers share. They work on a stream of their own, in the backend's memory.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cusparse.h>

#include "bench/peers/peers.hpp"

namespace krylith::bench::cuda {

inline constexpr double one = 1, zero = 0;

void check(cudaError_t status);
void check(cublasStatus_t status);
void check(cusparseStatus_t status);

/// Waits for all streams.
void synchronize();
/// Not the default stream, whose every launch would pay for being ordered with the backend's.
cudaStream_t stream();
cublasHandle_t blas();

/// y = A x
using Multiply = std::function<void(const double* x, double* y)>;

/// By the faster of cuSPARSE's two algorithms. Overwrites product.y.
Multiply fastest_csr(const Product& product);

Trial iterations(const Iterations& job);

}  // namespace krylith::bench::cuda
