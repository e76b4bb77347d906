// A Krylov method is only its recurrence. The driver starts and stops it, and checks what it yields.
#pragma once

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
  /// The d that `steps` iterations have found.
  virtual const T* correction(int steps) = 0;
  /// Makes ready to iterate on, with d counted from zero again. False if the method must start afresh.
  virtual bool resume() { return false; }
  /// The most iterations from one start.
  [[nodiscard]] virtual int cycle_length() const { return std::numeric_limits<int>::max(); }
};

template <class T>
using MethodPtr = std::unique_ptr<KrylovMethod<T>>;

template <class T>
MethodPtr<T> make_cg(const KrylovSystem<T>& system);
template <class T>
MethodPtr<T> make_minres(const KrylovSystem<T>& system);
template <class T>
MethodPtr<T> make_bicgstab(const KrylovSystem<T>& system);
template <class T>
MethodPtr<T> make_gmres(const KrylovSystem<T>& system, int restart);
template <class T>
MethodPtr<T> make_richardson(const KrylovSystem<T>& system);

}  // namespace krylith
