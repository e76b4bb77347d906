// ILU(0) and IC(0) by cuSPARSE's factorisations and triangular solves.
#define DISABLE_CUSPARSE_DEPRECATED  // The factorisations have no successor.

#include "bench/peers/cuda.hpp"
#include "bench/peers/factors.hpp"
#include "krylith/gpu/interop.hpp"

namespace krylith::bench {
namespace {

using cuda::check;
constexpr auto f64 = CUDA_R_64F;
constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

template <class Handle, class Create, class Destroy>
auto make(Create create, Destroy destroy) {
  Handle handle = nullptr;
  check(create(&handle));
  return std::shared_ptr<std::remove_pointer_t<Handle>>(handle, destroy);
}

/// On the backend's stream, since the rest of the iteration is ours.
cusparseHandle_t library(const Backend& backend) {
  static auto* const handle = [] {
    cusparseHandle_t made = nullptr;
    check(cusparseCreate(&made));
    return made;
  }();
  check(cusparseSetStream(handle, cuda_stream(backend)));
  return handle;
}

/// Overwrites the values, or for Cholesky their lower triangle.
void factor(cusparseHandle_t handle, const Csr<double>& a, bool cholesky) {
  const auto general = make<cusparseMatDescr_t>(cusparseCreateMatDescr, cusparseDestroyMatDescr);
  const auto run = [&](const auto& info, auto size, auto analyse, auto eliminate) {
    const auto call = [&](auto routine, auto... rest) {
      check(routine(handle, a.rows, a.values.size(), general.get(), a.values.data(),
                    a.row_offsets.narrow().data(), a.columns.data(), info.get(), rest...));
    };
    int bytes = 0;
    call(size, &bytes);
    const Workspace buffer(bytes, a.values.backend());
    call(analyse, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer.data());
    call(eliminate, CUSPARSE_SOLVE_POLICY_USE_LEVEL, buffer.data());
  };
  if (cholesky) {
    run(make<csric02Info_t>(cusparseCreateCsric02Info, cusparseDestroyCsric02Info),
        cusparseDcsric02_bufferSize, cusparseDcsric02_analysis, cusparseDcsric02);
  } else {
    run(make<csrilu02Info_t>(cusparseCreateCsrilu02Info, cusparseDestroyCsrilu02Info),
        cusparseDcsrilu02_bufferSize, cusparseDcsrilu02_analysis, cusparseDcsrilu02);
  }
}

using Vector = LocalVector<double>;

FunctionOperator<double>::Function triangle(cusparseHandle_t handle, const Csr<double>& a,
                                            cusparseFillMode_t side, cusparseDiagType_t diagonal,
                                            cusparseOperation_t op, const Vector& any) {
  const auto matrix = make<cusparseSpMatDescr_t>(
      [&](cusparseSpMatDescr_t* made) {
        return cusparseCreateCsr(made, a.rows, a.cols, a.values.size(), a.row_offsets.narrow().data(),
                                 a.columns.data(), a.values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                 CUSPARSE_INDEX_BASE_ZERO, f64);
      },
      cusparseDestroySpMat);
  check(cusparseSpMatSetAttribute(matrix.get(), CUSPARSE_SPMAT_FILL_MODE, &side, sizeof side));
  check(cusparseSpMatSetAttribute(matrix.get(), CUSPARSE_SPMAT_DIAG_TYPE, &diagonal, sizeof diagonal));
  const auto plan = make<cusparseSpSVDescr_t>(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr);
  const auto call = [=](auto routine, const Vector& b, const Vector& x, auto... rest) {
    check(routine(handle, op, &cuda::one, matrix.get(), cusparse_descriptor(b).get(),
                  cusparse_descriptor(x).get(), f64, CUSPARSE_SPSV_ALG_DEFAULT, plan.get(), rest...));
  };
  std::size_t bytes = 0;
  call(cusparseSpSV_bufferSize, any, any, &bytes);
  const Workspace buffer(bytes, any.backend());
  call(cusparseSpSV_analysis, any, any, buffer.data());
  return [call, a, buffer](const Vector& b, Vector& x) { call(cusparseSpSV_solve, b, x); };
}

}  // namespace

FunctionOperator<double> cusparse_factors(const LocalMatrix<double>& matrix, bool cholesky) {
  const BackendPtr backend = matrix.backend();
  auto* const handle = library(*backend);
  Csr<double> a = matrix.to_csr();
  a.values = a.values.clone(backend);
  factor(handle, a, cholesky);
  const auto half = std::make_shared<Vector>(a.rows, 0, backend);
  constexpr auto lower = CUSPARSE_FILL_MODE_LOWER;
  constexpr auto stored = CUSPARSE_DIAG_TYPE_NON_UNIT;
  const auto forward = triangle(handle, a, lower, cholesky ? stored : CUSPARSE_DIAG_TYPE_UNIT, plain, *half);
  const auto backward = cholesky ? triangle(handle, a, lower, stored, CUSPARSE_OPERATION_TRANSPOSE, *half)
                                 : triangle(handle, a, CUSPARSE_FILL_MODE_UPPER, stored, plain, *half);
  return {a.rows,
          a.rows,
          [=](const Vector& b, Vector& x) { forward(b, *half), backward(*half, x); },
          {.backend = backend}};
}

}  // namespace krylith::bench
