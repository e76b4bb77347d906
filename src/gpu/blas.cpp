// The GPU's dense routines, from cuBLAS and cuSOLVER.
#include <cublas_v2.h>
#include <cusolverDn.h>

#include <vector>

#include "krylith/base/dense_call.hpp"
#include "krylith/gpu/library.hpp"
#include "krylith/gpu/runtime.hpp"

namespace krylith::gpu {
namespace {

const Library& cublas() {
  static const Library library(fmt::format("libcublas.so.{}", CUBLAS_VER_MAJOR), CUBLAS_STATUS_ALLOC_FAILED);
  return library;
}

const Library& cusolver() {
  static const Library library(fmt::format("libcusolver.so.{}", CUSOLVER_VER_MAJOR),
                               CUSOLVER_STATUS_ALLOC_FAILED);
  return library;
}

/// The name for T of a function that is named here for double.
template <class T>
std::string name_for(std::string name) {
  const std::size_t letter = name.rfind('D');
  name[letter] = static_cast<char>(std::toupper(blas_letter<T>));
  if (is_complex<T> && name.compare(letter + 1, 2, "or") == 0) name.replace(letter + 1, 2, "un");
  return name;
}

#define LOOK_UP(library, function, name)                                                   \
  [&]() -> const auto& {                                                                   \
    static const auto* found = new Library::Function<decltype(function)>(library(), name); \
    return *found;                                                                         \
  }                                                                                        \
  ()
#define FUNCTION(library, function) LOOK_UP(library, function, #function)
// The forms for the four scalar types differ only in what their pointers point to.
#define TYPED(library, function) LOOK_UP(library, function, name_for<T>(#function))

double* typed(const void* values) { return static_cast<double*>(const_cast<void*>(values)); }

template <class T>
constexpr cudaDataType data_type = is_complex<T> ? (sizeof(T) == 8 ? CUDA_C_32F : CUDA_C_64F)
                                                 : (sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F);

cublasOperation_t operation(char op) {
  return op == 'N' ? CUBLAS_OP_N : op == 'T' ? CUBLAS_OP_T : CUBLAS_OP_C;
}

template <class Handle, class Create, class Destroy>
std::shared_ptr<Handle> make_handle(const Create& create, const Destroy& destroy) {
  Handle* handle = nullptr;
  create(&handle);
  return {handle, [&destroy](Handle* done) {
            try {
              destroy(done);
            } catch (const Error&) {  // The device has failed, and taken the handle with it.
            }
          }};
}

class DenseLibraries {
 public:
  DenseLibraries(Backend& backend, cudaStream_t stream) : backend_(backend), stream_(stream) {}

  template <class T>
  void operator()(const blas::Gemm& p, T /*type*/) {
    // cuBLAS's complex types are aligned more strictly than ours.
    alignas(16) const T alpha = *static_cast<const T*>(p.alpha), beta = *static_cast<const T*>(p.beta);
    if (p.is_gemv()) {
      return TYPED(cublas, cublasDgemv_v2_64)(blas(), operation(p.op_a), p.a.rows, p.a.cols, typed(&alpha),
                                              typed(p.a.values), p.a.stride, typed(p.b.values),
                                              p.vector_step(), typed(&beta), typed(p.c.values), 1);
    }
    const auto& gemm = TYPED(cublas, cublasDgemm_v2_64);
    gemm(blas(), operation(p.op_a), operation(p.op_b), p.c.rows, p.c.cols, p.terms(), typed(&alpha),
         typed(p.a.values), p.a.stride, typed(p.b.values), p.b.stride, typed(&beta), typed(p.c.values),
         p.c.stride);
  }

  template <class T>
  void operator()(const blas::Trsm& p, T /*type*/) {
    const cublasFillMode_t triangle = p.triangle == 'L' ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
    const cublasDiagType_t diagonal = p.diagonal == 'U' ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
    if (p.b.cols == 1) {
      return TYPED(cublas, cublasDtrsv_v2_64)(blas(), triangle, operation(p.op), diagonal, p.b.rows,
                                              typed(p.a.values), p.a.stride, typed(p.b.values), 1);
    }
    alignas(16) const T one = 1;
    const auto& trsm = TYPED(cublas, cublasDtrsm_v2_64);
    trsm(blas(), CUBLAS_SIDE_LEFT, triangle, operation(p.op), diagonal, p.b.rows, p.b.cols, typed(&one),
         typed(p.a.values), p.a.stride, typed(p.b.values), p.b.stride);
  }

  template <class T>
  void operator()(const blas::Potrf& p, T /*type*/) {
    const auto with_matrix = [&](const auto& function, auto... rest) {
      function(solver(), parameters(), CUBLAS_FILL_MODE_LOWER, p.a.rows, data_type<T>, p.a.values, p.a.stride,
               data_type<T>, rest...);
    };
    std::size_t bytes = 0, host_bytes = 0;
    with_matrix(FUNCTION(cusolver, cusolverDnXpotrf_bufferSize), &bytes, &host_bytes);
    const Workspace work(backend_, bytes);
    with_matrix(FUNCTION(cusolver, cusolverDnXpotrf), work.data, bytes, on_host(host_bytes), host_bytes,
                p.info);
  }

  template <class T>
  void operator()(const blas::Getrf& p, T /*type*/) {
    const auto with_matrix = [&](const auto& function, auto... rest) {
      function(solver(), parameters(), p.a.rows, p.a.cols, data_type<T>, p.a.values, p.a.stride, rest...);
    };
    std::size_t bytes = 0, host_bytes = 0;
    with_matrix(FUNCTION(cusolver, cusolverDnXgetrf_bufferSize), data_type<T>, &bytes, &host_bytes);
    const Workspace work(backend_, bytes);
    with_matrix(FUNCTION(cusolver, cusolverDnXgetrf), p.swaps, data_type<T>, work.data, bytes,
                on_host(host_bytes), host_bytes, work.info());
  }

  template <class T>
  void operator()(const blas::Geqrf& p, T /*type*/) {
    const auto with_matrix = [&](const auto& function, auto... rest) {
      function(solver(), parameters(), p.a.rows, p.a.cols, data_type<T>, p.a.values, p.a.stride, data_type<T>,
               p.tau, data_type<T>, rest...);
    };
    std::size_t bytes = 0, host_bytes = 0;
    with_matrix(FUNCTION(cusolver, cusolverDnXgeqrf_bufferSize), &bytes, &host_bytes);
    const Workspace work(backend_, bytes);
    with_matrix(FUNCTION(cusolver, cusolverDnXgeqrf), work.data, bytes, on_host(host_bytes), host_bytes,
                work.info());
  }

  template <class T>
  void operator()(const blas::Unmqr& p, T /*type*/) {
    const blas::Matrix& a = p.q.a;
    const auto with_matrices = [&](const auto& function, auto... rest) {
      function(solver(), CUBLAS_SIDE_LEFT, is_complex<T> ? CUBLAS_OP_C : CUBLAS_OP_T, p.b.rows, p.b.cols,
               a.cols, typed(a.values), a.stride, typed(p.q.tau), typed(p.b.values), p.b.stride, rest...);
    };
    int size = 0;
    with_matrices(TYPED(cusolver, cusolverDnDormqr_bufferSize), &size);
    const Workspace work(backend_, size * sizeof(T));
    with_matrices(TYPED(cusolver, cusolverDnDormqr), typed(work.data), size, work.info());
  }

  template <class T>
  void operator()(const blas::Ungqr& p, T /*type*/) {
    const blas::Matrix& a = p.q.a;
    const auto with_matrix = [&](const auto& function, auto... rest) {
      function(solver(), a.rows, a.cols, a.cols, typed(a.values), a.stride, typed(p.q.tau), rest...);
    };
    int size = 0;
    with_matrix(TYPED(cusolver, cusolverDnDorgqr_bufferSize), &size);
    const Workspace work(backend_, size * sizeof(T));
    with_matrix(TYPED(cusolver, cusolverDnDorgqr), typed(work.data), size, work.info());
  }

 private:
  /// With room for an `info` that nobody reads: it names a bad argument, which the status does as well.
  struct Workspace {
    Backend& backend;
    std::size_t bytes;
    void* data;

    Workspace(Backend& backend, std::size_t wanted)
        : backend(backend), bytes((wanted / 16 + 2) * 16), data(backend.allocate(bytes)) {}
    Workspace(const Workspace&) = delete;
    ~Workspace() { backend.release(data, bytes); }
    [[nodiscard]] int* info() const { return static_cast<int*>(data) + bytes / sizeof(int) - 1; }
  };

  void* on_host(std::size_t bytes) {
    if (bytes > 0) backend_.synchronize();  // The call before may still be using it.
    if (bytes > host_workspace_.size()) host_workspace_.resize(bytes);
    return host_workspace_.data();
  }

  cublasHandle_t blas() {
    if (blas_) return blas_.get();
    auto made =
        make_handle<cublasContext>(FUNCTION(cublas, cublasCreate_v2), FUNCTION(cublas, cublasDestroy_v2));
    FUNCTION(cublas, cublasSetStream_v2)(made.get(), stream_);
    return (blas_ = made).get();
  }

  cusolverDnHandle_t solver() {
    if (solver_) return solver_.get();
    auto made = make_handle<cusolverDnContext>(FUNCTION(cusolver, cusolverDnCreate),
                                               FUNCTION(cusolver, cusolverDnDestroy));
    FUNCTION(cusolver, cusolverDnSetStream)(made.get(), stream_);
    return (solver_ = made).get();
  }

  cusolverDnParams_t parameters() {
    if (!parameters_) {
      parameters_ = make_handle<cusolverDnParams>(FUNCTION(cusolver, cusolverDnCreateParams),
                                                  FUNCTION(cusolver, cusolverDnDestroyParams));
    }
    return parameters_.get();
  }

  Backend& backend_;
  cudaStream_t stream_;
  std::shared_ptr<cublasContext> blas_;
  std::shared_ptr<cusolverDnContext> solver_;
  std::shared_ptr<cusolverDnParams> parameters_;
  std::vector<char> host_workspace_;
};

}  // namespace

std::function<void(const DenseCall&)> make_dense_libraries(Backend& backend, cudaStream_t stream) {
  return [libraries = DenseLibraries(backend, stream)](const DenseCall& call) mutable {
    call.visit(std::ref(libraries));
  };
}

}  // namespace krylith::gpu
