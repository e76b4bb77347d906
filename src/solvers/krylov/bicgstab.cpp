// van der Vorst, "Bi-CGSTAB", SIAM J. Sci. Stat. Comput. 13 (1992), preconditioned from the right.
#include "krylith/kernels/krylov/bicgstab.hpp"

#include "krylith/solvers/krylov/method.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class BicgstabMethod final : public KrylovMethod<T> {
 public:
  explicit BicgstabMethod(const KrylovSystem<T>& system) : system_(system) {}

  T* residual() override { return r.data(); }

  void start(double norm) override {
    upload({.rho = static_cast<Real<T>>(norm * norm)}, scalars(), *system_.backend);
    r.copy_to(shadow.data(), *system_.backend);
    fill(d);
  }

  // Traffic with a diagonal M: A twice and 25n values (6 + 3 + 5 + 3 + 8).
  void iterate() override {
    system_.run(BicgstabDirection<T>{scalars(), r, v, system_.factors, p, y});
    if (system_.m) system_.m(p.data(), {.y = y});
    system_.a(y.data(), {.y = v, .dot_with = shadow, .dots = scalars()->shadow_v});
    system_.run(BicgstabHalfStep<T>{scalars(), v, system_.factors, r, z});
    if (system_.m) system_.m(r.data(), {.y = z});
    system_.a(z.data(), {.y = t, .dot_with = r, .dots = scalars()->s_t});
    system_.run(BicgstabFullStep<T>{scalars(), system_.progress, y, z, t, shadow, r, d});
  }

  const T* correction(int /*steps*/) override { return d.data(); }

  bool resume() override {
    fill(d);
    return true;
  }

 private:
  BicgstabScalars<T>* scalars() const { return scalars_.data(); }

  KrylovSystem<T> system_;
  Array<BicgstabScalars<T>> scalars_{1, system_.backend};
  Array<T> r = system_.vector(), shadow = system_.vector(), p = system_.vector(), v = system_.vector(),
           t = system_.vector(), d = system_.vector();
  Array<T> y = system_.preconditioned() ? system_.vector() : p;  ///< M p
  Array<T> z = system_.preconditioned() ? system_.vector() : r;  ///< M s
};

}  // namespace

template <class T>
MethodPtr<T> make_bicgstab(const KrylovSystem<T>& system) {
  return std::make_unique<BicgstabMethod<T>>(system);
}

#define INSTANTIATE(T) template MethodPtr<T> make_bicgstab(const KrylovSystem<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
