#include <cblas.h>

#include "bench/peers/vector_blas.hpp"

namespace krylith::bench {

#define BLAS(routine) of_type<T>(cblas_s##routine, cblas_d##routine)

template <class T>
VectorBlas<T> openblas_vectors() {
  constexpr auto op = [](bool transposed) { return transposed ? CblasTrans : CblasNoTrans; };
  const auto triangular = [=](auto routine) {
    return [=](bool transposed, Index n, const T* m, T* x) {
      routine(CblasRowMajor, CblasLower, op(transposed), CblasNonUnit, n, m, x, 1);
    };
  };
  VectorBlas<T> blas{"openblas", [] {}};
  blas.scal = [](Index n, T a, T* x) { BLAS(scal)(n, a, x, 1); };
  blas.axpy = [](Index n, T a, const T* x, T* y) { BLAS(axpy)(n, a, x, 1, y, 1); };
  blas.copy = BLAS(copy);
  blas.dot = [](Index n, const T* x, const T* y) { return BLAS(dot)(n, x, 1, y, 1); };
  blas.nrm2 = [](Index n, const T* x) { return BLAS(nrm2)(n, x, 1); };
  blas.asum = [](Index n, const T* x) { return BLAS(asum)(n, x, 1); };
  blas.iamax = [](Index n, const T* x) { return of_type<T>(cblas_isamax, cblas_idamax)(n, x, 1); };
  blas.product = [](Index n, const T* x, const T* y, T* z) {
    BLAS(sbmv)(CblasColMajor, CblasLower, n, 0, 1, x, 1, y, 1, 0, z, 1);
  };
  blas.gemv = [=](bool transposed, Index n, T a, const T* m, const T* x, T b, T* y) {
    BLAS(gemv)(CblasRowMajor, op(transposed), n, n, a, m, n, x, 1, b, y, 1);
  };
  blas.spmv = [](Index n, T a, const T* m, const T* x, T b, T* y) {
    BLAS(spmv)(CblasRowMajor, CblasLower, n, a, m, x, 1, b, y, 1);
  };
  blas.tpmv = triangular(BLAS(tpmv)), blas.tpsv = triangular(BLAS(tpsv));
  return blas;
}

template VectorBlas<float> openblas_vectors();
template VectorBlas<double> openblas_vectors();

}  // namespace krylith::bench
