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
  [[nodiscard]] Index cols() const override;
  [[nodiscard]] BackendPtr backend() const override;

  [[nodiscard]] std::string name() const override;
  [[nodiscard]] std::shared_ptr<const Operator<T>> share() const override {
    return std::make_shared<KrylovSolver>(*this);
  }
  Prepared<T> prepare(Count /*products*/) const override { return {.varies = true}; }
  void multiply(const T* x, const kernels::Epilogue<T>& out) const override;

 protected:
  /// Either of the last two may be null.
  KrylovSolver(Method method, const Operator<T>& a, const Operator<T>* preconditioner,
               IterationOptions options, const Operator<T>* adjoint, const LocalVector<T>* deflation);

 private:
  std::shared_ptr<KrylovDriver<T>> driver_;
};

/// Each is made as Name(a, options) or Name(a, preconditioner, options).
#define KRYLITH_SOLVER(Name, method)                                                \
  template <class T>                                                                \
  struct Name : KrylovSolver<T> {                                                   \
    explicit Name(const Operator<T>& a, IterationOptions options = {})              \
        : KrylovSolver<T>(Method::method, a, nullptr, std::move(options)) {}        \
    Name(const Operator<T>& a, const Operator<T>& m, IterationOptions options = {}) \
        : KrylovSolver<T>(Method::method, a, &m, std::move(options)) {}             \
  }

/// Conjugate gradients, for a Hermitian definite matrix and preconditioner. It turns flexible if the
/// preconditioner says it varies.
KRYLITH_SOLVER(Cg, cg);
/// Flexible CG, whatever the preconditioner says.
KRYLITH_SOLVER(Fcg, fcg);
/// CG with one reduction an iteration, for more traffic and less accuracy.
KRYLITH_SOLVER(PipelinedCg, pipelined_cg);
/// Conjugate residuals, for a Hermitian matrix. If that is definite, it has the iterates of MINRES.
KRYLITH_SOLVER(Cr, cr);
/// For a Hermitian matrix that may be indefinite, with a definite preconditioner. Of a diagonal one, it takes
/// the magnitudes.
KRYLITH_SOLVER(Minres, minres);
/// For a matrix and a preconditioner that equal their plain transposes, as in Helmholtz problems.
KRYLITH_SOLVER(Cocg, cocg);
/// For any matrix, with two products an iteration and little memory.
KRYLITH_SOLVER(Bicgstab, bicgstab);
/// BiCGStab(l), with l = `degree`, for eigenvalues near the imaginary axis.
KRYLITH_SOLVER(BicgstabL, bicgstab_l);
/// BiCGStab with a residual that falls smoothly.
KRYLITH_SOLVER(Qmrcgstab, qmrcgstab);
/// IDR(s), with s = `shadow_vectors`, for any matrix. An iteration is one product.
KRYLITH_SOLVER(Idr, idr);
/// Restarted GMRES, preconditioned from the right. It turns flexible if the preconditioner says it varies.
KRYLITH_SOLVER(Gmres, gmres);
/// Flexible GMRES, for a preconditioner that differs from one iteration to the next.
KRYLITH_SOLVER(Fgmres, fgmres);
/// The fixed-point iteration x += damping M r.
KRYLITH_SOLVER(Richardson, richardson);
/// For eigenvalues that are real and of one sign. It estimates the bounds that the options do not give.
KRYLITH_SOLVER(ChebyshevIteration, chebyshev);

#undef KRYLITH_SOLVER

/// CG on what is left when a space is projected out: that of the vectors, which are copied, or else one of
/// constants on subdomains of the matrix.
template <class T>
struct DeflatedCg : KrylovSolver<T> {
  explicit DeflatedCg(const Operator<T>& a, IterationOptions options = {})
      : KrylovSolver<T>(Method::deflated_cg, a, nullptr, std::move(options)) {}
  DeflatedCg(const Operator<T>& a, const Operator<T>& m, IterationOptions options = {})
      : KrylovSolver<T>(Method::deflated_cg, a, &m, std::move(options)) {}
  DeflatedCg(const Operator<T>& a, const LocalVector<T>& vectors, IterationOptions options = {})
      : KrylovSolver<T>(Method::deflated_cg, a, nullptr, std::move(options), nullptr, &vectors) {}
  DeflatedCg(const Operator<T>& a, const Operator<T>& m, const LocalVector<T>& vectors,
             IterationOptions options = {})
      : KrylovSolver<T>(Method::deflated_cg, a, &m, std::move(options), nullptr, &vectors) {}
};

/// Minimises |b - A x|, for an A of any shape and rank. A preconditioner stands for the inverse of A^H A.
template <class T>
struct Lsqr : KrylovSolver<T> {
  explicit Lsqr(const Operator<T>& a, IterationOptions options = {})
      : KrylovSolver<T>(Method::lsqr, a, nullptr, std::move(options)) {}
  Lsqr(const Operator<T>& a, const Operator<T>& m, IterationOptions options = {})
      : KrylovSolver<T>(Method::lsqr, a, &m, std::move(options)) {}

  /// For an operator that is not a matrix. The preconditioner may be null.
  static Lsqr with_adjoint(const Operator<T>& a, const Operator<T>& adjoint, const Operator<T>* m = nullptr,
                           IterationOptions options = {}) {
    return Lsqr(a, adjoint, m, std::move(options));
  }

 private:
  Lsqr(const Operator<T>& a, const Operator<T>& adjoint, const Operator<T>* m, IterationOptions options)
      : KrylovSolver<T>(Method::lsqr, a, m, std::move(options), &adjoint, nullptr) {}
};

}  // namespace krylith
