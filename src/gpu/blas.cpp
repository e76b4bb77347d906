// cuBLAS is loaded on first use: it takes longer to load than most solves take, and only dense products need
// it.
#include <cublas_v2.h>
#include <dlfcn.h>

#include "krylith/gpu/runtime.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith::gpu {
namespace {

void* load_library() {
  const std::string name = fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR);
  void* library = dlopen(name.c_str(), RTLD_LAZY);
  if (library == nullptr) fail<BackendError>("this dense product needs cuBLAS: {}", dlerror());
  return library;
}

template <class Function, class... Args>
void call(const char* name, Args... args) {
  static void* const library = load_library();
  auto* function = reinterpret_cast<Function*>(dlsym(library, name));
  if (function == nullptr) fail<BackendError>("cuBLAS has no function {}", name);
  const cublasStatus_t status = function(args...);
  if (status == CUBLAS_STATUS_ALLOC_FAILED) fail<OutOfMemory>("{} ran out of GPU memory", name);
  if (status != CUBLAS_STATUS_SUCCESS)
    fail<BackendError>("{} failed with status {}", name, static_cast<int>(status));
}

#define CALL(function, ...) call<decltype(function)>(#function, __VA_ARGS__)

cudaDataType data_type(char letter) {
  return letter == 's' ? CUDA_R_32F : letter == 'd' ? CUDA_R_64F : letter == 'c' ? CUDA_C_32F : CUDA_C_64F;
}

}  // namespace

std::function<void(const DenseProduct&)> make_dense_multiplier(cudaStream_t stream) {
  cublasHandle_t created = nullptr;
  CALL(cublasCreate_v2, &created);
  const std::shared_ptr<cublasContext> handle(created, [](cublasHandle_t done) {
    try {
      CALL(cublasDestroy_v2, done);
    } catch (const Error&) {  // The device has failed, and taken the handle with it.
    }
  });
  CALL(cublasSetStream_v2, created, stream);
  return [handle](const DenseProduct& p) {
    // Seen by columns, as x and y are, the matrix is transposed already.
    const bool plain = p.operation == 'N';
    const Count out = plain ? p.rows : p.cols, in = plain ? p.cols : p.rows;
    const cudaDataType type = data_type(p.type);
    const cublasComputeType_t precision =
        p.type == 's' || p.type == 'c' ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F;
    CALL(cublasGemmEx_64, handle.get(), plain ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, out, p.vectors, in,
         p.alpha, p.a, type, p.cols, p.x, type, in, p.beta, p.y, type, out, precision, CUBLAS_GEMM_DEFAULT);
  };
}

}  // namespace krylith::gpu
