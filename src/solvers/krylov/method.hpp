// A Krylov method is only its recurrence. The driver starts and stops it, and checks what it yields.
#pragma once

#include <algorithm>

#include "krylith/base/launch.hpp"
#include "krylith/base/operator.hpp"
#include "krylith/kernels/krylov/progress.hpp"
#include "krylith/kernels/product.hpp"

namespace krylith {

/// A d = r, with a preconditioner M that is a function, or diagonal factors, or neither.
template <class T>
struct KrylovSystem {
  BackendPtr backend;
  Index n;
  Multiply<T> a, m;
  const T* factors;
  bool flexible;  ///< M may differ from one call to the next
  kernels::Progress* progress;

  [[nodiscard]] bool preconditioned() const { return m || factors != nullptr; }
  [[nodiscard]] Array<T> vector() const { return {n, backend}; }
  /// Between vectors in one array: an odd number of 512-byte lines, so that they do not compete for the same
  /// cache sets.
  template <class Stored = T>
  [[nodiscard]] Count stride() const {
    return (kernels::divide_up(n * sizeof(Stored), 512) | 1) * 512 / sizeof(Stored);
  }
  template <class Kernel>
  void run(const Kernel& kernel) const {
    backend->run(n, kernel);
  }

  /// Hands M r to the epilogue, whichever kind M is.
  void precondition(const T* r, const kernels::Epilogue<T>& out) const {
    m ? m(r, out) : run(kernels::DiagonalProduct<T>{factors, r, out});
  }
};

template <class T>
class KrylovMethod {
 public:
  virtual ~KrylovMethod() = default;

  /// Where the driver puts r.
  virtual T* residual() = 0;
  /// Starts from d = 0, given |r|.
  virtual void start(double norm) = 0;
  /// Only launches kernels, and always the same ones, so that it can be recorded. Calls Progress::advance.
  virtual void iterate() = 0;
  /// The d that `steps` iterations have found. The method can go on afterwards.
  virtual const T* correction(int steps) = 0;
  /// Makes ready to iterate on, with d counted from zero again after correction(). False if the method must
  /// start afresh.
  virtual bool resume() { return false; }
  /// The most iterations from one start.
  [[nodiscard]] virtual int cycle_length() const { return std::numeric_limits<int>::max(); }
  /// How far the true residual can follow the method's own from one start.
  [[nodiscard]] virtual double precision() const { return kernels::epsilon<T>; }
};

template <class T>
using MethodPtr = std::unique_ptr<KrylovMethod<T>>;

/// A^H, for LSQR.
template <class T>
struct Adjoint {
  Multiply<T> multiply;
  Index rows = 0;
  double norm = 0;  ///< Frobenius
  bool recordable = true;
};

/// The ends of an interval that does not hold zero.
struct Interval {
  double near, far;
};

template <class T>
MethodPtr<T> make_cg(const KrylovSystem<T>& system);
template <class T>
MethodPtr<T> make_pipelined_cg(const KrylovSystem<T>& system);
template <class T>
MethodPtr<T> make_cr(const KrylovSystem<T>& system);
template <class T>
MethodPtr<T> make_cocg(const KrylovSystem<T>& system);
template <class T>
MethodPtr<T> make_minres(const KrylovSystem<T>& system);
template <class T>
MethodPtr<T> make_bicgstab(const KrylovSystem<T>& system);
template <class T>
MethodPtr<T> make_qmrcgstab(const KrylovSystem<T>& system);
/// `gain` is the typical size of A M.
template <class T>
MethodPtr<T> make_bicgstab_l(const KrylovSystem<T>& system, int degree, double gain);
template <class T>
MethodPtr<T> make_idr(const KrylovSystem<T>& system, int shadow_vectors);
template <class T>
MethodPtr<T> make_gmres(const KrylovSystem<T>& system, int restart, bool compressed);
template <class T>
MethodPtr<T> make_richardson(const KrylovSystem<T>& system, double damping);
template <class T>
MethodPtr<T> make_chebyshev(const KrylovSystem<T>& system, Interval bounds);
/// It also stops once |A^H r| <= tolerance |A| |r|.
template <class T>
MethodPtr<T> make_lsqr(const KrylovSystem<T>& system, const Adjoint<T>& adjoint, double tolerance);

/// The fastest product of an operator that has been prepared.
template <class T>
Multiply<T> multiplier(std::shared_ptr<const Operator<T>> op, const Prepared<T>& prepared) {
  if (prepared.faster) return prepared.faster;
  return [op](const T* x, const kernels::Epilogue<T>& out) { op->multiply(x, out); };
}

/// A power of two near the value, whose inverse T can hold as well.
template <class T>
Real<T> power_of_two_near(double value) {
  constexpr int limit = std::numeric_limits<Real<T>>::max_exponent - 2;
  return std::ldexp(1.0, std::clamp(std::ilogb(value), -limit, limit));
}

}  // namespace krylith
