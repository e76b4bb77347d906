// cuSPARSE's products in every format that it offers, and cuBLAS's gemv.
#include <algorithm>
#include <numeric>

#include "bench/peers/cuda.hpp"

namespace krylith::bench::cuda {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw Error(cudaGetErrorString(status));
}
void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw Error(cublasGetStatusString(status));
}
void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw Error(cusparseGetErrorString(status));
}

void synchronize() { check(cudaDeviceSynchronize()); }

cudaStream_t stream() {
  static cudaStream_t handle = nullptr;
  if (handle == nullptr) check(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking));
  return handle;
}

cublasHandle_t blas() {
  static cublasHandle_t handle = nullptr;
  if (handle == nullptr) {
    check(cublasCreate(&handle));
    check(cublasSetStream(handle, stream()));
  }
  return handle;
}

namespace {

constexpr auto i32 = CUSPARSE_INDEX_32I;
constexpr auto base = CUSPARSE_INDEX_BASE_ZERO;
constexpr auto f64 = CUDA_R_64F;
constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

cusparseHandle_t sparse() {
  static cusparseHandle_t handle = nullptr;
  if (handle == nullptr) {
    check(cusparseCreate(&handle));
    check(cusparseSetStream(handle, stream()));
  }
  return handle;
}

/// Slices of 32 rows, each stored as ELL.
struct SlicedEll {
  static constexpr Index height = 32;
  Index rows, cols;
  Count entries;
  Array<Index> offsets, columns;
  Array<double> values;
};

/// On the backend. Empty if it would be mostly padding.
std::optional<SlicedEll> slice(const Csr<double>& a, const BackendPtr& backend) {
  constexpr Index height = SlicedEll::height;
  const Index slices = (a.rows + height - 1) / height;
  const Index *row_start = a.row_offsets.narrow().data(), *row_columns = a.columns.data();
  const double* row_values = a.values.data();
  const auto length = [&](Index i) { return i < a.rows ? row_start[i + 1] - row_start[i] : 0; };
  std::vector<Count> start(slices + 1);
  for (Index i = 0; i < a.rows; ++i)
    start[i / height + 1] = std::max(start[i / height + 1], Count{height} * length(i));
  std::partial_sum(start.begin(), start.end(), start.begin());
  if (start.back() > std::min(2 * a.values.size(), max_index)) return {};

  const Array<Index> columns(start.back(), host_backend());
  const Array<double> values(start.back(), host_backend());
#pragma omp parallel for
  for (Index s = 0; s < slices; ++s)
    for (Count at = start[s]; at < start[s + 1]; ++at) {
      const Count i = s * height + at % height, slot = (at - start[s]) / height;
      const bool used = slot < length(i);
      columns.data()[at] = used ? row_columns[row_start[i] + slot] : -1;
      values.data()[at] = used ? row_values[row_start[i] + slot] : 0;
    }
  const Array<Index> offsets(std::vector<Index>(start.begin(), start.end()));
  return SlicedEll{
      a.rows, a.cols, a.values.size(), offsets.on(backend), columns.on(backend), values.on(backend)};
}

void describe(const Csr<double>& a, cusparseSpMatDescr_t* matrix) {
  check(cusparseCreateCsr(matrix, a.rows, a.cols, a.values.size(), a.row_offsets.narrow().data(),
                          a.columns.data(), a.values.data(), i32, i32, base, f64));
}

void describe(const Coo<double>& a, cusparseSpMatDescr_t* matrix) {
  check(cusparseCreateCoo(matrix, a.rows, a.cols, a.values.size(), a.row_indices.data(), a.columns.data(),
                          a.values.data(), i32, base, f64));
}

void describe(const SlicedEll& a, cusparseSpMatDescr_t* matrix) {
  check(cusparseCreateSlicedEll(matrix, a.rows, a.cols, a.entries, a.values.size(), SlicedEll::height,
                                a.offsets.data(), a.columns.data(), a.values.data(), i32, i32, base, f64));
}

void describe(const Bcsr<double>& a, cusparseSpMatDescr_t* matrix) {
  require_whole_blocks(a);
  const Index size = a.block_size;
  check(cusparseCreateBsr(matrix, a.rows / size, a.cols / size, a.columns.size(), size, size,
                          a.row_offsets.narrow().data(), a.columns.data(), a.values.data(), i32, i32, base,
                          f64, CUSPARSE_ORDER_ROW));
}

struct Descriptors {
  cusparseSpMatDescr_t a = nullptr;
  cusparseDnVecDescr_t x = nullptr, y = nullptr;
  void* buffer = nullptr;

  Descriptors() = default;
  Descriptors(const Descriptors&) = delete;
  ~Descriptors() {
    if (a != nullptr) cusparseDestroySpMat(a);
    if (x != nullptr) cusparseDestroyDnVec(x);
    if (y != nullptr) cusparseDestroyDnVec(y);
    cudaFree(buffer);
  }
};

/// The result keeps the arrays alive. Algorithms share no descriptor, since it holds their analysis.
Multiply analyse(const auto& arrays, cusparseSpMVAlg_t algorithm, const Product& product) {
  synchronize();  // The arrays may still be in the making on the backend's stream.
  const auto d = std::make_shared<Descriptors>();
  describe(arrays, &d->a);
  check(cusparseCreateDnVec(&d->x, arrays.cols, product.problem.x.array().data(), f64));
  check(cusparseCreateDnVec(&d->y, arrays.rows, product.y, f64));
  std::size_t bytes = 0;
  check(cusparseSpMV_bufferSize(sparse(), plain, &one, d->a, d->x, &zero, d->y, f64, algorithm, &bytes));
  check(cudaMalloc(&d->buffer, std::max<std::size_t>(bytes, 16)));
  // This step is optional, and not every format has it.
  cusparseSpMV_preprocess(sparse(), plain, &one, d->a, d->x, &zero, d->y, f64, algorithm, d->buffer);
  synchronize();
  return [d, algorithm, kept = arrays](const double* x, double* y) {
    check(cusparseDnVecSetValues(d->x, const_cast<double*>(x)));
    check(cusparseDnVecSetValues(d->y, y));
    check(cusparseSpMV(sparse(), plain, &one, d->a, d->x, &zero, d->y, f64, algorithm, d->buffer));
  };
}

Work with_vectors(Multiply multiply, const Product& product) {
  return [multiply = std::move(multiply), x = product.problem.x.data(), y = product.y] { multiply(x, y); };
}

template <template <class> class Arrays>
Routine in_place(const char* name, cusparseSpMVAlg_t algorithm, const Product& product) {
  return {name,
          [=] { return with_vectors(analyse(product.a.arrays<Arrays>(), algorithm, product), product); }};
}

Work sliced_product(const Product& product) {
  const auto sliced = slice(product.problem.host, product.a.backend());
  return sliced ? with_vectors(analyse(*sliced, CUSPARSE_SPMV_SELL_ALG1, product), product) : nullptr;
}

Work blocked_product(const Product& product) try {
  auto blocked = product.a.clone();
  blocked.convert_to(Format::bcsr, {.max_fill = 1.25});
  if (blocked.arrays<Bcsr>().block_size == 1) return nullptr;
  return with_vectors(analyse(blocked.arrays<Bcsr>(), CUSPARSE_SPMV_ALG_DEFAULT, product), product);
} catch (const ConversionRefused&) {
  return nullptr;
}

Work dense_product(const Product& product) {
  // A matrix stored by rows is its transpose stored by columns.
  return [a = product.a.arrays<Dense>(), x = product.problem.x.data(), y = product.y] {
    check(cublasDgemv(blas(), CUBLAS_OP_T, a.cols, a.rows, &one, a.values.data(), a.cols, x, 1, &zero, y, 1));
  };
}

std::vector<Routine> products(const Product& product) {
  const Routine sliced{"cusparse sell", [=] { return sliced_product(product); }};
  std::vector<Routine> csr = {in_place<Csr>("cusparse csr1", CUSPARSE_SPMV_CSR_ALG1, product),
                              in_place<Csr>("cusparse csr2", CUSPARSE_SPMV_CSR_ALG2, product)};
  if (product.any_layout)
    csr.insert(csr.end(), {sliced, {"cusparse bsr", [=] { return blocked_product(product); }}});
  switch (product.a.format()) {
    case Format::dense: return {{"cublas gemv", [=] { return dense_product(product); }}};
    case Format::csr: return csr;
    case Format::coo:
      return {in_place<Coo>("cusparse coo1", CUSPARSE_SPMV_COO_ALG1, product),
              in_place<Coo>("cusparse coo2", CUSPARSE_SPMV_COO_ALG2, product)};
    case Format::ell: return {sliced};
    case Format::bcsr: return {in_place<Bcsr>("cusparse bsr", CUSPARSE_SPMV_ALG_DEFAULT, product)};
    default: return {};
  }
}

}  // namespace

Multiply fastest_csr(const Product& product) {
  const Multiply first = analyse(product.a.arrays<Csr>(), CUSPARSE_SPMV_CSR_ALG1, product);
  const Multiply second = analyse(product.a.arrays<Csr>(), CUSPARSE_SPMV_CSR_ALG2, product);
  const auto time = [&](const Multiply& multiply) {
    return repeated(with_vectors(multiply, product), synchronize)();
  };
  return time(first) <= time(second) ? first : second;
}

}  // namespace krylith::bench::cuda

krylith::bench::Peers krylith::bench::cuda_peers(int device) {
  cuda::check(cudaSetDevice(device));
  return {cuda::synchronize, cuda::products, "cusparse+blas", cuda::iterations};
}
