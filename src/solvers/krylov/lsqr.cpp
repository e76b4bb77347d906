// Paige and Saunders, "LSQR: an algorithm for sparse linear equations and sparse least squares", ACM Trans.
// Math. Softw. 8 (1982). The right vectors are orthogonal in the inner product of M, which stands for the
// inverse of A^H A, so M is needed and not its factors.
#include "krylith/kernels/krylov/lsqr.hpp"

#include "krylith/solvers/krylov/method.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class LsqrMethod final : public KrylovMethod<T> {
 public:
  LsqrMethod(const KrylovSystem<T>& system, const Adjoint<T>& adjoint, double tolerance)
      : rows_(system),
        columns_{system.backend, adjoint.rows, adjoint.multiply, system.m, system.factors},
        scale_(system.preconditioned() ? 1 : 1 / power_of_two_near<T>(adjoint.norm)),
        normal_target_(std::max(0.9 * tolerance, epsilon<T>) * (adjoint.norm * scale_)) {}

  T* residual() override { return u.data(); }

  void start(double norm) override {
    const auto beta = static_cast<Real<T>>(norm);
    upload({.beta = beta, .phi_bar = beta, .cosine = -1}, scalars(), *rows_.backend);
    fill(w), fill(d);
    columns_.a(u.data(), {.y = p, .alpha = scale_ / beta});
    if (!columns_.m) precondition();
  }

  // Traffic with no M: A, its adjoint, 5 values a row (2 + 3) and 9 a column (2 + 7).
  void iterate() override {
    if (columns_.m) precondition();
    rows_.a(v.data(), {.y = product, .alpha = scale_});
    rows_.run(LsqrLeft<T>{scalars(), product, u});
    columns_.a(u.data(), {.y = product, .alpha = scale_});
    columns_.run(
        LsqrRight<T>{scalars(), rows_.progress, normal_target_, product, columns_.factors, p, v, w, d});
  }

  const T* correction(int /*steps*/) override {
    columns_.run(Axpby<T>{scale_, d, T{}, product});
    return product.data();
  }

  bool resume() override {
    fill(d);
    return true;
  }

 private:
  LsqrScalars<T>* scalars() const { return scalars_.data(); }
  void precondition() const {
    columns_.precondition(p.data(), {.y = v, .dot_with = p, .dots = scalars()->p_v});
  }

  KrylovSystem<T> rows_, columns_;  ///< A with vectors as long as b, and its adjoint with those as long as x
  Real<T> scale_;                   ///< Of A, which keeps the powers of its norm in range
  double normal_target_;
  Array<LsqrScalars<T>> scalars_{1, rows_.backend};
  Array<T> u = rows_.vector(), p = columns_.vector(), w = columns_.vector(), d = columns_.vector();
  Array<T> v = columns_.preconditioned() ? columns_.vector() : p;
  Array<T> product{std::max(rows_.n, columns_.n), rows_.backend};
};

}  // namespace

template <class T>
MethodPtr<T> make_lsqr(const KrylovSystem<T>& system, const Adjoint<T>& adjoint, double tolerance) {
  return std::make_unique<LsqrMethod<T>>(system, adjoint, tolerance);
}

#define INSTANTIATE(T) template MethodPtr<T> make_lsqr(const KrylovSystem<T>&, const Adjoint<T>&, double);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
