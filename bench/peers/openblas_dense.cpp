#include <cblas.h>

#include <algorithm>
#include <cmath>

#include "bench/peers/dense.hpp"

// Each letter's length follows the other arguments.
extern "C" {
double dlange_(const char*, const int&, const int&, const double*, const int&, double*, std::size_t);
void dpotrf_(const char*, const int&, double*, const int&, int&, std::size_t);
void dpotrs_(const char*, const int&, const int&, double*, const int&, double*, const int&, int&,
             std::size_t);
void dgetrf_(const int&, const int&, double*, const int&, int*, int&);
void dgetrs_(const char*, const int&, const int&, double*, const int&, int*, double*, const int&, int&,
             std::size_t);
void dgetri_(const int&, double*, const int&, int*, double*, const int&, int&);
void dgeqrf_(const int&, const int&, double*, const int&, double*, double*, const int&, int&);
void dorgqr_(const int&, const int&, const int&, double*, const int&, double*, double*, const int&, int&);
void dormqr_(const char*, const char*, const int&, const int&, const int&, double*, const int&, double*,
             double*, const int&, double*, const int&, int&, std::size_t, std::size_t);
}

namespace krylith::bench {
namespace {

/// One matrix of the job, with its own part of every array.
struct Slot {
  int n, size;  ///< `size` is that of the workspace.
  const double *a, *definite, *x;
  double *factors, *tau, *work, *solution, *inverse;
  int* swaps;
  int info = 0;

  void cholesky() { std::copy_n(definite, n * n, factors), dpotrf_("L", n, factors, n, info, 1); }
  void lu() { std::copy_n(a, n * n, factors), dgetrf_(n, n, factors, n, swaps, info); }
  void qr() { std::copy_n(a, n * n, factors), dgeqrf_(n, n, factors, n, tau, work, size, info); }
  void solve_cholesky() { std::copy_n(x, n, solution), dpotrs_("L", n, 1, factors, n, solution, n, info, 1); }
  void solve_lu() {
    std::copy_n(x, n, solution), dgetrs_("N", n, 1, factors, n, swaps, solution, n, info, 1);
  }
  void solve_qr() {
    std::copy_n(x, n, solution);
    dormqr_("L", "T", n, 1, n, factors, n, tau, solution, n, work, size, info, 1, 1);
    cblas_dtrsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, n, factors, n, solution, 1);
  }
  void form_q() { std::copy_n(factors, n * n, inverse), dorgqr_(n, n, n, inverse, n, tau, work, size, info); }
  void invert() { std::copy_n(factors, n * n, inverse), dgetri_(n, inverse, n, swaps, work, size, info); }
};

/// Times `step` on each matrix, on all threads, after one `first`.
Routine on_each(const char* name, const DenseJob& job, void (Slot::*step)(),
                void (Slot::*first)() = nullptr) {
  return {name, [=]() -> Work {
            const int n = job.n, size = 64 * n + 65 * 64;
            const Array<double> factors(job.entries(), host_backend()), taus(n * job.count, host_backend());
            const Array<int> swaps(taus.size(), host_backend());
            const auto run = [=](void (Slot::*member)()) {
              int failures = 0;
              const auto one = [&](Count k) {
                static thread_local std::vector<double> work;
                work.resize(size);
                const Count matrix = k * n * n, vector = k * n;
                Slot slot{n,
                          size,
                          job.a + matrix,
                          job.definite + matrix,
                          job.x + vector,
                          factors.data() + matrix,
                          taus.data() + vector,
                          work.data(),
                          job.out + vector,
                          job.out + matrix,
                          swaps.data() + vector};
                (slot.*member)();
                return slot.info != 0;
              };
              if (job.count < 16) {
                for (Count k = 0; k < job.count; ++k) failures += one(k);
              } else {
                // Each of our threads takes whole matrices.
                const int threads = openblas_get_num_threads();
                openblas_set_num_threads(1);
#pragma omp parallel for reduction(+ : failures)
                for (Count k = 0; k < job.count; ++k) failures += one(k);
                openblas_set_num_threads(threads);
              }
              if (failures > 0) throw Error("LAPACK refused a matrix");
            };
            if (first) run(first);
            return [=] { run(step); };
          }};
}

}  // namespace

DenseRoutines openblas_dense(const DenseJob& job) {
  const int n = job.n, entries = n * n;
  const double *a = job.a, *b = job.definite;
  double* out = job.out;
  const auto plain = [](const char* name, const Work& work) { return Routine{name, [=] { return work; }}; };
  const auto product = [=](CBLAS_TRANSPOSE op) {
    return plain("dgemm",
                 [=] { cblas_dgemm(CblasColMajor, op, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, out, n); });
  };
  const auto copy = [=](CBLAS_TRANSPOSE op, double factor) {
    return plain("domatcopy", [=] { cblas_domatcopy(CblasColMajor, op, n, n, factor, a, n, out, n); });
  };
  const auto sum = [=](double sign) {
    return plain("dcopy+daxpy",
                 [=] { cblas_dcopy(entries, a, 1, out, 1), cblas_daxpy(entries, sign, b, 1, out, 1); });
  };
  const auto norm = [=](const char* kind) {
    return plain("dlange", [=] { dlange_(kind, n, n, a, n, out, 1); });
  };
  const auto line = [=](const double* from, int from_step, int to_step) {
    return plain("dcopy", [=] { cblas_dcopy(n, from, from_step, out, to_step); });
  };
  return {{"A * B", product(CblasNoTrans)},
          {"A^T * B", product(CblasTrans)},
          {"transpose", copy(CblasTrans, 1)},
          {"A + B", sum(1)},
          {"A - B", sum(-1)},
          {"2 * A", copy(CblasNoTrans, 2)},
          {"A += B", plain("daxpy", [=] { cblas_daxpy(entries, 1, b, 1, out, 1); })},
          {"A *= -1", plain("dscal", [=] { cblas_dscal(entries, -1, out, 1); })},
          {"frobenius norm", plain("dnrm2", [=] { cblas_dnrm2(entries, a, 1); })},
          {"1-norm", norm("1")},
          {"infinity norm", norm("I")},
          {"max norm", plain("idamax", [=] { cblas_idamax(entries, a, 1); })},
          {"extract row", line(a, n, 1)},
          {"extract column", line(a, 1, 1)},
          {"replace row", line(job.x, 1, n)},
          {"replace column", line(job.x, 1, 1)},
          {"cholesky", on_each("dpotrf", job, &Slot::cholesky)},
          {"lu", on_each("dgetrf", job, &Slot::lu)},
          {"qr", on_each("dgeqrf", job, &Slot::qr)},
          {"cholesky solve", on_each("dpotrs", job, &Slot::solve_cholesky, &Slot::cholesky)},
          {"lu solve", on_each("dgetrs", job, &Slot::solve_lu, &Slot::lu)},
          {"qr solve", on_each("dormqr+dtrsv", job, &Slot::solve_qr, &Slot::qr)},
          {"form q", on_each("dorgqr", job, &Slot::form_q, &Slot::qr)},
          {"lu inverse", on_each("dgetri", job, &Slot::invert, &Slot::lu)}};
}

}  // namespace krylith::bench
