// The fixed-point iteration d += damping M r, which makes a solver of any preconditioner.
#include "krylith/kernels/krylov/richardson.hpp"

#include "krylith/solvers/krylov/method.hpp"

namespace krylith {
namespace {

template <class T>
class RichardsonMethod final : public KrylovMethod<T> {
 public:
  RichardsonMethod(const KrylovSystem<T>& system, double damping) : system_(system), damping_(damping) {}

  T* residual() override { return r.data(); }
  void start(double /*norm*/) override { fill(d); }

  void iterate() override {
    system_.precondition(r.data(), {.y = z, .alpha = damping_});
    system_.a(z.data(), {.y = r, .alpha = T{-1}, .b = r});
    system_.run(kernels::RichardsonStep<T>{system_.progress, z, r, d});
  }

  const T* correction(int /*steps*/) override { return d.data(); }

 private:
  KrylovSystem<T> system_;
  Real<T> damping_;
  Array<T> r = system_.vector(), z = system_.vector(), d = system_.vector();
};

}  // namespace

template <class T>
MethodPtr<T> make_richardson(const KrylovSystem<T>& system, double damping) {
  return std::make_unique<RichardsonMethod<T>>(system, damping);
}

#define INSTANTIATE(T) template MethodPtr<T> make_richardson(const KrylovSystem<T>&, double);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
