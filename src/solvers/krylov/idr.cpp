// van Gijzen and Sonneveld, "Algorithm 913: an elegant IDR(s) variant that efficiently exploits
// biorthogonality properties", ACM Trans. Math. Softw. 38 (2011). An iteration is one product. All its inner
// products with P come from one pass, and a small triangular solve stands in for Gram-Schmidt.
#include "krylith/kernels/krylov/idr.hpp"

#include "krylith/solvers/krylov/method.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class IdrMethod final : public KrylovMethod<T> {
 public:
  IdrMethod(const KrylovSystem<T>& system, int shadow_vectors) : system_(system), s(shadow_vectors) {
    for (int i = 0; i < s; ++i)
      system.run(Scramble<T>{static_cast<std::uint32_t>(i), p.data() + i * stride_});
  }

  T* residual() override { return r.data(); }

  void start(double /*norm*/) override {
    upload({.omega = Real<T>{1}}, scalars(), *system_.backend);
    fill(gs), fill(us), fill(d);
  }

  // Traffic with a diagonal M and s = 4: A and on average 26n values (7 + 3 + 6 + 10).
  void iterate() override {
    if (system_.m) {
      system_.run(IdrDirection<T>{.cycle = cycle_, .r = r, .v = g});
      system_.m(g.data(), {.y = u});
      system_.run(IdrDirection<T>{.cycle = cycle_, .preconditioned = u, .u = u});
    } else {
      system_.run(IdrDirection<T>{.cycle = cycle_, .r = r, .factors = system_.factors, .u = u});
    }
    system_.a(u.data(), {.y = g, .dot_with = r, .dots = scalars()->r_g});
    system_.run(InnerProducts<T>{p, g_and_r, stride_, s, 2, scalars()->projections});
    system_.backend->run(1, IdrCoefficients<T>{cycle_});
    system_.run(IdrStep<T>{cycle_, g, u, r, d});
  }

  const T* correction(int /*steps*/) override { return d.data(); }

  bool resume() override {
    fill(d);
    return true;
  }

 private:
  IdrScalars<T>* scalars() const { return scalars_.data(); }
  [[nodiscard]] Array<T> vectors(int count) const { return {stride_ * count, system_.backend}; }

  KrylovSystem<T> system_;
  int s;
  Count stride_ = system_.stride();
  Array<IdrScalars<T>> scalars_{1, system_.backend};
  Array<T> p = vectors(s), gs = vectors(s), us = vectors(s), g_and_r = vectors(2);
  Array<T> g = g_and_r.slice(0, system_.n), r = g_and_r.slice(stride_, system_.n);
  Array<T> u = system_.vector(), d = system_.vector();
  IdrCycle<T> cycle_{scalars(), system_.progress, s, stride_, gs, us};
};

}  // namespace

template <class T>
MethodPtr<T> make_idr(const KrylovSystem<T>& system, int shadow_vectors) {
  return std::make_unique<IdrMethod<T>>(system, shadow_vectors);
}

#define INSTANTIATE(T) template MethodPtr<T> make_idr(const KrylovSystem<T>&, int);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
