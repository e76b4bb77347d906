// Paige and Saunders, "Solution of sparse indefinite systems of linear equations", SIAM J. Numer. Anal. 12
// (1975), with a definite preconditioner.
#include "krylith/kernels/krylov/minres.hpp"

#include "krylith/solvers/krylov/method.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class MinresMethod final : public KrylovMethod<T> {
 public:
  explicit MinresMethod(const KrylovSystem<T>& system) : system_(system) {
    if (system.factors == nullptr) return;
    magnitudes_ = system.vector();
    system.run(TakeMagnitudes<T>{system.factors, magnitudes_});
    system_.factors = magnitudes_.data();
  }

  T* residual() override { return r.data(); }

  void start(double /*norm*/) override {
    r.copy_to(u.data(), *system_.backend);
    for (const Array<T>* vector : {&old_u, &w, &old_w, &d}) fill(*vector);
    precondition();
    system_.backend->run(1, MinresStart<T>{scalars()});
  }

  // Traffic with a diagonal M: A and 21n values (2 + 10 + 3 + 6).
  void iterate() override {
    system_.a(z.data(), {.y = q, .dot_with = z, .dots = scalars()->z_q});
    system_.run(MinresLanczos<T>{scalars(), z, q, u, old_u, w, old_w});
    precondition();
    system_.run(MinresStep<T>{scalars(), system_.progress, u, w, r, d});
  }

  const T* correction(int /*steps*/) override { return d.data(); }

  bool resume() override {
    fill(d);
    return true;
  }

 private:
  MinresScalars<T>* scalars() const { return scalars_.data(); }
  void precondition() const {
    system_.precondition(u.data(), {.y = z, .dot_with = u, .dots = scalars()->u_z});
  }

  KrylovSystem<T> system_;
  Array<MinresScalars<T>> scalars_{1, system_.backend};
  Array<T> magnitudes_;
  Array<T> r = system_.vector(), u = system_.vector(), old_u = system_.vector(), z = system_.vector(),
           q = system_.vector(), w = system_.vector(), old_w = system_.vector(), d = system_.vector();
};

}  // namespace

template <class T>
MethodPtr<T> make_minres(const KrylovSystem<T>& system) {
  return std::make_unique<MinresMethod<T>>(system);
}

#define INSTANTIATE(T) template MethodPtr<T> make_minres(const KrylovSystem<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
