// The BLAS calls that the vector operations are timed beside. Matrices are stored by rows.
#pragma once

#include <string>

#include "bench/timing.hpp"
#include "krylith/utils/types.hpp"

namespace krylith::bench {

template <class T>
struct VectorBlas {
  std::string name;
  Work wait;
  std::function<void(Index n, T a, T* x)> scal;
  std::function<void(Index n, T a, const T* x, T* y)> axpy;
  std::function<void(Index n, const T* x, Index x_step, T* y, Index y_step)> copy;
  std::function<T(Index n, const T* x, const T* y)> dot;
  std::function<T(Index n, const T*x)> nrm2, asum;
  std::function<Index(Index n, const T* x)> iamax;
  /// z = x y, element by element
  std::function<void(Index n, const T* x, const T* y, T* z)> product;
  std::function<void(bool transposed, Index n, T a, const T* m, const T* x, T b, T* y)> gemv;
  /// Of a lower triangle, packed by rows
  std::function<void(Index n, T a, const T* m, const T* x, T b, T* y)> spmv;
  std::function<void(bool transposed, Index n, const T*m, T*x)> tpmv, tpsv;
};

/// Picks the routine for T.
template <class T>
auto of_type(auto for_float, auto for_double) {
  if constexpr (std::is_same_v<T, float>) {
    return for_float;
  } else {
    return for_double;
  }
}

template <class T>
VectorBlas<T> openblas_vectors();
template <class T>
VectorBlas<T> cublas_vectors();

}  // namespace krylith::bench
