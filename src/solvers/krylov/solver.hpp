// The Krylov solvers. Each keeps its workspace, so one object serves many right-hand sides.
#pragma once

#include "krylith/base/operator.hpp"
#include "krylith/solvers/options.hpp"
#include "krylith/solvers/result.hpp"

namespace krylith {

template <class T>
class KrylovDriver;

/// As an operator, a solver applies an approximate inverse: it solves from zero, and reports no status.
/// Copies share one workspace, and only one thread may use it at a time.
template <class T>
class KrylovSolver : public Operator<T> {
 public:
  /// The preconditioner may be null.
  KrylovSolver(Method method, const Operator<T>& a, const Operator<T>* preconditioner,
               IterationOptions options = {});

  /// Starts from x; an empty x is made, and starts from zero. A value of b or x that is not finite is an
  /// error.
  SolveResult solve(const LocalVector<T>& b, LocalVector<T>& x) const;
  /// May be changed between solves.
  [[nodiscard]] IterationOptions& options();

  [[nodiscard]] Index rows() const override;
  [[nodiscard]] Index cols() const override { return rows(); }
  [[nodiscard]] BackendPtr backend() const override;

  [[nodiscard]] std::string name() const override;
  [[nodiscard]] std::shared_ptr<const Operator<T>> share() const override {
    return std::make_shared<KrylovSolver>(*this);
  }
  Prepared<T> prepare(Count /*products*/) const override { return {.varies = true}; }
  void multiply(const T* x, const kernels::Epilogue<T>& out) const override;

 private:
  std::shared_ptr<KrylovDriver<T>> driver_;
};

/// Conjugate gradients, for a Hermitian definite matrix and preconditioner.
template <class T>
struct Cg : KrylovSolver<T> {
  explicit Cg(const Operator<T>& a, IterationOptions options = {})
      : KrylovSolver<T>(Method::cg, a, nullptr, std::move(options)) {}
  Cg(const Operator<T>& a, const Operator<T>& m, IterationOptions options = {})
      : KrylovSolver<T>(Method::cg, a, &m, std::move(options)) {}
};

/// For a Hermitian matrix that may be indefinite, with a definite preconditioner. Of a diagonal one, it takes
/// the magnitudes.
template <class T>
struct Minres : KrylovSolver<T> {
  explicit Minres(const Operator<T>& a, IterationOptions options = {})
      : KrylovSolver<T>(Method::minres, a, nullptr, std::move(options)) {}
  Minres(const Operator<T>& a, const Operator<T>& m, IterationOptions options = {})
      : KrylovSolver<T>(Method::minres, a, &m, std::move(options)) {}
};

/// For any matrix, with two products an iteration and little memory.
template <class T>
struct Bicgstab : KrylovSolver<T> {
  explicit Bicgstab(const Operator<T>& a, IterationOptions options = {})
      : KrylovSolver<T>(Method::bicgstab, a, nullptr, std::move(options)) {}
  Bicgstab(const Operator<T>& a, const Operator<T>& m, IterationOptions options = {})
      : KrylovSolver<T>(Method::bicgstab, a, &m, std::move(options)) {}
};

/// Restarted GMRES, preconditioned from the right. It turns flexible if the preconditioner says it varies.
template <class T>
struct Gmres : KrylovSolver<T> {
  explicit Gmres(const Operator<T>& a, IterationOptions options = {})
      : KrylovSolver<T>(Method::gmres, a, nullptr, std::move(options)) {}
  Gmres(const Operator<T>& a, const Operator<T>& m, IterationOptions options = {})
      : KrylovSolver<T>(Method::gmres, a, &m, std::move(options)) {}
};

/// Flexible GMRES, for a preconditioner that differs from one iteration to the next.
template <class T>
struct Fgmres : KrylovSolver<T> {
  explicit Fgmres(const Operator<T>& a, IterationOptions options = {})
      : KrylovSolver<T>(Method::fgmres, a, nullptr, std::move(options)) {}
  Fgmres(const Operator<T>& a, const Operator<T>& m, IterationOptions options = {})
      : KrylovSolver<T>(Method::fgmres, a, &m, std::move(options)) {}
};

}  // namespace krylith
