// Chan, Gallopoulos, Simoncini, Szeto and Tong, "A quasi-minimal residual variant of the Bi-CGSTAB algorithm
// for nonsymmetric systems", SIAM J. Sci. Comput. 15 (1994), preconditioned from the right.
#include "krylith/kernels/krylov/qmrcgstab.hpp"

#include "krylith/solvers/krylov/method.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class QmrcgstabMethod final : public KrylovMethod<T> {
 public:
  explicit QmrcgstabMethod(const KrylovSystem<T>& system) : system_(system) {}

  T* residual() override { return r.data(); }

  void start(double norm) override {
    const auto square = static_cast<Real<T>>(norm * norm);
    upload({.bicgstab = {.rho = square}, .tau_squared = square}, scalars_.data(), *system_.backend);
    for (const Array<T>* vector : {&shadow, &smoothed}) r.copy_to(vector->data(), *system_.backend);
    fill(lead), fill(d);
  }

  // Traffic with a diagonal M: A twice and 29n values (6 + 3 + 5 + 3 + 12).
  void iterate() override {
    QmrcgstabScalars<T>* scalars = scalars_.data();
    system_.run(BicgstabDirection<T>{&scalars->bicgstab, r, v, system_.factors, p, y});
    if (system_.m) system_.m(p.data(), {.y = y});
    system_.a(y.data(), {.y = v, .dot_with = shadow, .dots = scalars->bicgstab.shadow_v});
    system_.run(QmrcgstabHalfStep<T>{{&scalars->bicgstab, v, system_.factors, r, z}, &scalars->s_s});
    if (system_.m) system_.m(r.data(), {.y = z});
    system_.a(z.data(), {.y = t, .dot_with = r, .dots = scalars->bicgstab.s_t});
    system_.run(QmrcgstabFullStep<T>{scalars, system_.progress, y, z, t, shadow, r, lead, d, smoothed});
  }

  const T* correction(int /*steps*/) override { return d.data(); }

  bool resume() override {
    fill(d);
    return true;
  }

 private:
  KrylovSystem<T> system_;
  Array<QmrcgstabScalars<T>> scalars_{1, system_.backend};
  Array<T> r = system_.vector(), shadow = system_.vector(), p = system_.vector(), v = system_.vector(),
           t = system_.vector(), d = system_.vector(), lead = system_.vector(), smoothed = system_.vector();
  Array<T> y = system_.preconditioned() ? system_.vector() : p;  ///< M p
  Array<T> z = system_.preconditioned() ? system_.vector() : r;  ///< M s
};

}  // namespace

template <class T>
MethodPtr<T> make_qmrcgstab(const KrylovSystem<T>& system) {
  return std::make_unique<QmrcgstabMethod<T>>(system);
}

#define INSTANTIATE(T) template MethodPtr<T> make_qmrcgstab(const KrylovSystem<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
