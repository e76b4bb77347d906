// cuBLAS stores matrices by columns, so it sees ours transposed. Results come to the host, as ours do.
#include "bench/peers/cuda.hpp"
#include "bench/peers/vector_blas.hpp"

namespace krylith::bench {

#define BLAS(routine) of_type<T>(cublasS##routine, cublasD##routine)

template <class T>
VectorBlas<T> cublas_vectors() {
  const auto call = [](auto routine, auto... arguments) { cuda::check(routine(cuda::blas(), arguments...)); };
  constexpr auto op = [](bool transposed) { return transposed ? CUBLAS_OP_N : CUBLAS_OP_T; };
  const auto triangular = [=](auto routine) {
    return [=](bool transposed, Index n, const T* m, T* x) {
      call(routine, CUBLAS_FILL_MODE_UPPER, op(transposed), CUBLAS_DIAG_NON_UNIT, n, m, x, 1);
    };
  };
  const auto reduction = [=](auto routine, auto zero) {
    return [=](Index n, const T* x) {
      auto result = zero;
      call(routine, n, x, 1, &result);
      return result;
    };
  };
  VectorBlas<T> blas{"cublas", cuda::synchronize};
  blas.scal = [=](Index n, T a, T* x) { call(BLAS(scal), n, &a, x, 1); };
  blas.axpy = [=](Index n, T a, const T* x, T* y) { call(BLAS(axpy), n, &a, x, 1, y, 1); };
  blas.copy = [=](auto... arguments) { call(BLAS(copy), arguments...); };
  blas.dot = [=](Index n, const T* x, const T* y) {
    T result = 0;
    call(BLAS(dot), n, x, 1, y, 1, &result);
    return result;
  };
  blas.nrm2 = reduction(BLAS(nrm2), T{}), blas.asum = reduction(BLAS(asum), T{});
  blas.iamax = reduction(of_type<T>(cublasIsamax, cublasIdamax), 0);
  blas.product = [=](Index n, const T* x, const T* y, T* z) {
    call(BLAS(dgmm), CUBLAS_SIDE_LEFT, n, 1, x, n, y, 1, z, n);
  };
  blas.gemv = [=](bool transposed, Index n, T a, const T* m, const T* x, T b, T* y) {
    call(BLAS(gemv), op(transposed), n, n, &a, m, n, x, 1, &b, y, 1);
  };
  blas.spmv = [=](Index n, T a, const T* m, const T* x, T b, T* y) {
    call(BLAS(spmv), CUBLAS_FILL_MODE_UPPER, n, &a, m, x, 1, &b, y, 1);
  };
  blas.tpmv = triangular(BLAS(tpmv)), blas.tpsv = triangular(BLAS(tpsv));
  return blas;
}

template VectorBlas<float> cublas_vectors();
template VectorBlas<double> cublas_vectors();

}  // namespace krylith::bench
