#include <cusolverDn.h>

#include <algorithm>

#include "bench/peers/cuda.hpp"
#include "bench/peers/dense.hpp"

namespace krylith::bench {
namespace cuda {
namespace {

constexpr auto lower = CUBLAS_FILL_MODE_LOWER;
constexpr auto plain = CUBLAS_OP_N;

void check_solver(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS) throw Error("cuSOLVER's status is " + std::to_string(status));
}

cusolverDnHandle_t solver() {
  static cusolverDnHandle_t handle = nullptr;
  if (handle == nullptr) {
    check_solver(cusolverDnCreate(&handle));
    check_solver(cusolverDnSetStream(handle, stream()));
  }
  return handle;
}

void copy(const double* from, double* to, Count size) {
  check(cudaMemcpyAsync(to, from, size * sizeof(double), cudaMemcpyDeviceToDevice, stream()));
}

Array<double*> pointers(double* first, Count step, Index count) {
  std::vector<double*> addresses(count);
  for (Index k = 0; k < count; ++k) addresses[k] = first + k * step;
  return Array<double*>(std::move(addresses)).on(accelerator());
}

/// The factors, and all that the routines need beside them.
struct Factors {
  DenseJob job;
  int n = job.n, count = job.count;
  Array<double> values{job.entries(), accelerator()}, tau{n * count, accelerator()};
  Array<int> swaps{n * count, accelerator()}, info{count, accelerator()};
  double* a = values.data();
  int size = count == 1 ? workspace_size() : 0;
  Array<double> work{size, accelerator()}, identity = count == 1 ? make_identity() : Array<double>();
  Array<double*> each_a = pointers(a, n*n, count), each_tau = pointers(tau.data(), n, count),
                 each_x = pointers(job.out, n, count), each_inverse = pointers(job.out, n*n, count);
  std::vector<int> fetched = std::vector<int>(count);

  [[nodiscard]] int workspace_size() const {
    int sizes[5] = {};
    check_solver(cusolverDnDpotrf_bufferSize(solver(), lower, n, a, n, &sizes[0]));
    check_solver(cusolverDnDgetrf_bufferSize(solver(), n, n, a, n, &sizes[1]));
    check_solver(cusolverDnDgeqrf_bufferSize(solver(), n, n, a, n, &sizes[2]));
    check_solver(cusolverDnDorgqr_bufferSize(solver(), n, n, n, a, n, tau.data(), &sizes[3]));
    check_solver(cusolverDnDormqr_bufferSize(solver(), CUBLAS_SIDE_LEFT, CUBLAS_OP_T, n, 1, n, a, n,
                                             tau.data(), job.out, n, &sizes[4]));
    return std::ranges::max(sizes);
  }
  [[nodiscard]] Array<double> make_identity() const {
    std::vector<double> entries(job.entries());
    for (Count k = 0; k < n; ++k) entries[k * (n + 1)] = 1;
    return Array<double>(std::move(entries)).on(accelerator());
  }
  void check_info() {
    check(cudaMemcpyAsync(fetched.data(), info.data(), info.bytes(), cudaMemcpyDeviceToHost, stream()));
    check(cudaStreamSynchronize(stream()));
    if (std::ranges::count(fetched, 0) != count) throw Error("a matrix was refused");
  }

  void cholesky() {
    copy(job.definite, a, job.entries());
    check_solver(count == 1
                     ? cusolverDnDpotrf(solver(), lower, n, a, n, work.data(), size, info.data())
                     : cusolverDnDpotrfBatched(solver(), lower, n, each_a.data(), n, info.data(), count));
    check_info();
  }
  void lu() {
    copy(job.a, a, job.entries());
    if (count == 1)
      check_solver(cusolverDnDgetrf(solver(), n, n, a, n, work.data(), swaps.data(), info.data()));
    if (count > 1) check(cublasDgetrfBatched(blas(), n, each_a.data(), n, swaps.data(), info.data(), count));
    check_info();
  }
  void qr() {
    copy(job.a, a, job.entries());
    if (count == 1) {
      check_solver(cusolverDnDgeqrf(solver(), n, n, a, n, tau.data(), work.data(), size, info.data()));
      return check_info();
    }
    check(cublasDgeqrfBatched(blas(), n, n, each_a.data(), n, each_tau.data(), fetched.data(), count));
    check(cudaStreamSynchronize(stream()));
  }
  void solve_cholesky() {
    copy(job.x, job.out, n * count);
    check_solver(count == 1 ? cusolverDnDpotrs(solver(), lower, n, 1, a, n, job.out, n, info.data())
                            : cusolverDnDpotrsBatched(solver(), lower, n, 1, each_a.data(), n, each_x.data(),
                                                      n, info.data(), count));
  }
  void solve_lu() {
    copy(job.x, job.out, n * count);
    if (count == 1)
      return check_solver(
          cusolverDnDgetrs(solver(), plain, n, 1, a, n, swaps.data(), job.out, n, info.data()));
    check(cublasDgetrsBatched(blas(), plain, n, 1, each_a.data(), n, swaps.data(), each_x.data(), n,
                              fetched.data(), count));
  }
  void solve_qr() {
    copy(job.x, job.out, n);
    check_solver(cusolverDnDormqr(solver(), CUBLAS_SIDE_LEFT, CUBLAS_OP_T, n, 1, n, a, n, tau.data(), job.out,
                                  n, work.data(), size, info.data()));
    check(cublasDtrsv(blas(), CUBLAS_FILL_MODE_UPPER, plain, CUBLAS_DIAG_NON_UNIT, n, a, n, job.out, 1));
  }
  void form_q() {
    copy(a, job.out, job.entries());
    check_solver(cusolverDnDorgqr(solver(), n, n, n, job.out, n, tau.data(), work.data(), size, info.data()));
  }
  void invert() {
    if (count > 1) {
      return check(cublasDgetriBatched(blas(), n, each_a.data(), n, swaps.data(), each_inverse.data(), n,
                                       info.data(), count));
    }
    copy(identity.data(), job.out, job.entries());
    check_solver(cusolverDnDgetrs(solver(), plain, n, n, a, n, swaps.data(), job.out, n, info.data()));
  }
};

DenseRoutines routines(const DenseJob& job) {
  const int n = job.n, entries = n * n;
  const double *a = job.a, *b = job.definite;
  double* out = job.out;
  static constexpr double minus_one = -1;
  const auto call = [](const char* name, auto work) {
    return Routine{name, [=]() -> Work { return [=] { check(work()); }; }};
  };
  const auto product = [=](cublasOperation_t op) {
    return call("dgemm",
                [=] { return cublasDgemm(blas(), op, plain, n, n, n, &one, a, n, b, n, &zero, out, n); });
  };
  const auto sum = [=](cublasOperation_t op, double alpha, double beta) {
    return call("dgeam",
                [=] { return cublasDgeam(blas(), op, plain, n, n, &alpha, a, n, &beta, b, n, out, n); });
  };
  const auto fetch = [=](const char* name, auto function, auto result) {
    return call(name, [=] {
      auto found = result;
      return function(blas(), entries, a, 1, &found);
    });
  };
  const auto line = [=](const double* from, int from_step, int to_step) {
    return call("dcopy", [=] { return cublasDcopy(blas(), n, from, from_step, out, to_step); });
  };
  const auto factored = [=](const std::string& name, void (Factors::*step)(),
                            void (Factors::*first)() = nullptr) {
    return Routine{job.count == 1 ? name : name + "Batched", [=]() -> Work {
                     const std::shared_ptr<Factors> factors(new Factors{job});
                     synchronize();
                     if (first) (*factors.*first)();
                     return [=] { (*factors.*step)(); };
                   }};
  };
  DenseRoutines all = {
      {"A * B", product(plain)},
      {"A^T * B", product(CUBLAS_OP_T)},
      {"transpose", sum(CUBLAS_OP_T, 1, 0)},
      {"A + B", sum(plain, 1, 1)},
      {"A - B", sum(plain, 1, -1)},
      {"2 * A", sum(plain, 2, 0)},
      {"A += B", call("daxpy", [=] { return cublasDaxpy(blas(), entries, &one, b, 1, out, 1); })},
      {"A *= -1", call("dscal", [=] { return cublasDscal(blas(), entries, &minus_one, out, 1); })},
      {"frobenius norm", fetch("dnrm2", cublasDnrm2, 0.0)},
      {"max norm", fetch("idamax", cublasIdamax, 0)},
      {"extract row", line(a, n, 1)},
      {"extract column", line(a, 1, 1)},
      {"replace row", line(job.x, 1, n)},
      {"replace column", line(job.x, 1, 1)},
      {"cholesky", factored("potrf", &Factors::cholesky)},
      {"lu", factored("getrf", &Factors::lu)},
      {"qr", factored("geqrf", &Factors::qr)},
      {"cholesky solve", factored("potrs", &Factors::solve_cholesky, &Factors::cholesky)},
      {"lu solve", factored("getrs", &Factors::solve_lu, &Factors::lu)},
      {"form q", factored("orgqr", &Factors::form_q, &Factors::qr)},
      {"lu inverse", factored(job.count == 1 ? "getrs" : "getri", &Factors::invert, &Factors::lu)}};
  if (job.count == 1) all["qr solve"] = factored("ormqr+trsv", &Factors::solve_qr, &Factors::qr);
  return all;
}

}  // namespace
}  // namespace cuda

DenseRoutines cuda_dense(const DenseJob& job) { return cuda::routines(job); }

}  // namespace krylith::bench
