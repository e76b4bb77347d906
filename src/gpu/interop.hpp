// Hands vectors and arrays on a GPU to the caller's own CUDA code. This header is optional: it alone needs
// CUDA's headers, and a program that makes a descriptor links cuSPARSE itself.
#pragma once

#include <cuda_runtime_api.h>
#include <cusparse.h>

#include "krylith/base/local_vector.hpp"
#include "krylith/base/streams.hpp"
#include "krylith/utils/error.hpp"

namespace krylith {

/// Where the backend queues its work. Throws InvalidArgument if it is not a GPU.
cudaStream_t cuda_stream(const Backend& backend);

template <class T>
struct CudaView {
  T* data;
  Count size;
  int device;
  cudaStream_t stream;  ///< Work queued here is ordered with the library's
};

template <class T>
CudaView<T> cuda_view(const Array<T>& array) {
  const Backend& backend = *array.backend();
  return {array.data(), array.size(), backend.info().device, cuda_stream(backend)};
}

template <class T>
CudaView<T> cuda_view(const LocalVector<T>& x) {
  return cuda_view(x.array());
}

template <class T>
inline constexpr cudaDataType cuda_data_type = is_complex<T> ? (sizeof(T) == 8 ? CUDA_C_32F : CUDA_C_64F)
                                                             : (sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F);

/// Pass get() to cuSPARSE. It keeps the vector's present memory alive.
template <class T>
std::shared_ptr<cusparseDnVecDescr> cusparse_descriptor(const LocalVector<T>& x) {
  const CudaView<T> view = cuda_view(x);
  cusparseDnVecDescr_t descriptor = nullptr;
  const cusparseStatus_t status = cusparseCreateDnVec(&descriptor, view.size, view.data, cuda_data_type<T>);
  if (status != CUSPARSE_STATUS_SUCCESS)
    throw BackendError(std::string("cuSPARSE cannot describe the vector: ") + cusparseGetErrorString(status));
  return {descriptor, [memory = x.array()](cusparseDnVecDescr_t done) { cusparseDestroyDnVec(done); }};
}

}  // namespace krylith
