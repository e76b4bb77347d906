// The host's dense routines, from OpenBLAS.
#include <algorithm>
#include <vector>

#include "krylith/base/dense_call.hpp"
#include "krylith/base/memory.hpp"
#include "krylith/base/profiler.hpp"
#include "krylith/host/backend.hpp"
#include "krylith/utils/fail.hpp"

// OpenBLAS has no header for most of LAPACK. Fortran takes everything by address, so the four scalar types
// share a signature, and adds the length of each letter at the end.
namespace {
using Letter = const char&;
using Size = const krylith::Index&;
using Length = std::size_t;
using Info = krylith::Index*;

using Gemm = void(Letter, Letter, Size, Size, Size, const void*, void*, Size, void*, Size, const void*, void*,
                  Size, Length, Length);
using Gemv = void(Letter, Size, Size, const void*, void*, Size, void*, Size, const void*, void*, Size,
                  Length);
using Trsm = void(Letter, Letter, Letter, Letter, Size, Size, const void*, void*, Size, void*, Size, Length,
                  Length, Length, Length);
using Trsv = void(Letter, Letter, Letter, Size, void*, Size, void*, Size, Length, Length, Length);
using Potrf = void(Letter, Size, void*, Size, Info, Length);
using Getrf = void(Size, Size, void*, Size, krylith::Index*, Info);
using Geqrf = void(Size, Size, void*, Size, void*, void*, Size, Info);
using Unmqr = void(Letter, Letter, Size, Size, Size, void*, Size, void*, void*, Size, void*, Size, Info,
                   Length, Length);
using Ungqr = void(Size, Size, Size, void*, Size, void*, void*, Size, Info);
}  // namespace

extern "C" {
Gemm sgemm_, dgemm_, cgemm_, zgemm_;
Gemv sgemv_, dgemv_, cgemv_, zgemv_;
Trsm strsm_, dtrsm_, ctrsm_, ztrsm_;
Trsv strsv_, dtrsv_, ctrsv_, ztrsv_;
Potrf spotrf_, dpotrf_, cpotrf_, zpotrf_;
Getrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;
Geqrf sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_;
Unmqr sormqr_, dormqr_, cunmqr_, zunmqr_;
Ungqr sorgqr_, dorgqr_, cungqr_, zungqr_;
}

namespace krylith::host {
namespace {

template <class T, class Function>
Function* pick(Function* s, Function* d, Function* c, Function* z) {
  return is_complex<T> ? (sizeof(T) == 8 ? c : z) : (sizeof(T) == 4 ? s : d);
}

void check(const char* routine, Index info) {
  if (info < 0) fail<BackendError>("LAPACK's {} refused its argument {}", routine, -info);
}

/// Calls routine(workspace, size, info), first to ask for the size.
template <class T, class Routine>
void with_workspace(const char* name, Routine routine) {
  T wanted{};
  Index info = 0;
  routine(&wanted, -1, &info);
  check(name, info);
  // In single precision, the size may have been rounded down.
  const auto size = static_cast<Index>(std::min<double>(std::real(wanted) * (1 + 1e-6) + 1, max_index));
  const Memory workspace(size, sizeof(T), host_backend());
  routine(workspace.data(), size, &info);
  check(name, info);
}

template <class T>
void run_routine(const blas::Gemm& p) {
  if (p.is_gemv()) {
    return pick<T>(sgemv_, dgemv_, cgemv_, zgemv_)(p.op_a, p.a.rows, p.a.cols, p.alpha, p.a.values,
                                                   p.a.stride, p.b.values, p.vector_step(), p.beta,
                                                   p.c.values, 1, 1);
  }
  pick<T>(sgemm_, dgemm_, cgemm_, zgemm_)(p.op_a, p.op_b, p.c.rows, p.c.cols, p.terms(), p.alpha, p.a.values,
                                          p.a.stride, p.b.values, p.b.stride, p.beta, p.c.values, p.c.stride,
                                          1, 1);
}

template <class T>
void run_routine(const blas::Trsm& p) {
  if (p.b.cols == 1) {
    return pick<T>(strsv_, dtrsv_, ctrsv_, ztrsv_)(p.triangle, p.op, p.diagonal, p.b.rows, p.a.values,
                                                   p.a.stride, p.b.values, 1, 1, 1, 1);
  }
  const T one = 1;
  pick<T>(strsm_, dtrsm_, ctrsm_, ztrsm_)('L', p.triangle, p.op, p.diagonal, p.b.rows, p.b.cols, &one,
                                          p.a.values, p.a.stride, p.b.values, p.b.stride, 1, 1, 1, 1);
}

template <class T>
void run_routine(const blas::Potrf& p) {
  pick<T>(spotrf_, dpotrf_, cpotrf_, zpotrf_)('L', p.a.rows, p.a.values, p.a.stride, p.info, 1);
  check("potrf", *p.info);
}

template <class T>
void run_routine(const blas::Getrf& p) {
  std::vector<Index> swaps(p.a.rows);
  Index info = 0;
  pick<T>(sgetrf_, dgetrf_, cgetrf_, zgetrf_)(p.a.rows, p.a.cols, p.a.values, p.a.stride, swaps.data(),
                                              &info);
  check("getrf", info);
  std::ranges::copy(swaps, p.swaps);
}

template <class T>
void run_routine(const blas::Geqrf& p) {
  with_workspace<T>("geqrf", [&](void* workspace, Index size, Index* info) {
    pick<T>(sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_)(p.a.rows, p.a.cols, p.a.values, p.a.stride, p.tau, workspace,
                                                size, info);
  });
}

template <class T>
void run_routine(const blas::Unmqr& p) {
  const blas::Matrix& a = p.q.a;
  with_workspace<T>("unmqr", [&](void* workspace, Index size, Index* info) {
    // Blocks of reflectors take longer to form than a few columns gain. Less room makes LAPACK do without.
    if (p.b.cols <= 4) size = std::min(size, p.b.cols);
    pick<T>(sormqr_, dormqr_, cunmqr_, zunmqr_)('L', is_complex<T> ? 'C' : 'T', p.b.rows, p.b.cols, a.cols,
                                                a.values, a.stride, p.q.tau, p.b.values, p.b.stride,
                                                workspace, size, info, 1, 1);
  });
}

template <class T>
void run_routine(const blas::Ungqr& p) {
  const blas::Matrix& a = p.q.a;
  with_workspace<T>("ungqr", [&](void* workspace, Index size, Index* info) {
    pick<T>(sorgqr_, dorgqr_, cungqr_, zungqr_)(a.rows, a.cols, a.cols, a.values, a.stride, p.q.tau,
                                                workspace, size, info);
  });
}

}  // namespace

void HostBackend::run_dense(const DenseCall& call) {
  const ProfileScope scope(call.name(), *this);
  call.visit([]<class T>(const auto& routine, T) { run_routine<T>(routine); });
}

}  // namespace krylith::host
