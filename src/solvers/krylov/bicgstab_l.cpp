// Sleijpen and Fokkema, "BiCGstab(l) for linear equations involving unsymmetric matrices with complex
// spectrum", ETNA 1 (1993), preconditioned from the right. An iteration is one of a cycle's l Bi-CG steps.
#include "krylith/kernels/krylov/bicgstab_l.hpp"

#include "krylith/solvers/krylov/method.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class BicgstabLMethod final : public KrylovMethod<T> {
 public:
  BicgstabLMethod(const KrylovSystem<T>& system, int degree, double gain)
      : system_(system), l(degree), scale_(1 / power_of_two_near<T>(gain)) {}

  T* residual() override { return r.data(); }

  void start(double norm) override {
    upload({.rho = static_cast<Real<T>>(norm * norm)}, scalars(), *system_.backend);
    r.slice(0, system_.n).copy_to(shadow.data(), *system_.backend);
    fill(u.slice(0, system_.n)), fill(y);
  }

  // Traffic with a diagonal M and l = 2: A twice and on average 30n values (6.5 + 3 + 9.5 + 3 + 1.5 + 6.5).
  void iterate() override {
    system_.run(BicgstabLDirections<T>{cycle_, system_.factors, next});
    multiply_next(u, scalars()->shadow_u);
    system_.run(BicgstabLResiduals<T>{cycle_, system_.factors, next, y});
    multiply_next(r, scalars()->shadow_r);
    system_.run(
        InnerProducts<T>{r.data() + stride_, r, stride_, l, l + 1, scalars()->gram, &scalars()->steps_left});
    system_.backend->run(1, BicgstabLPolynomial<T>{scalars(), l});
    system_.run(BicgstabLMinimise<T>{cycle_, shadow, y});
  }

  const T* correction(int /*steps*/) override {
    system_.precondition(y.data(), {.y = next, .alpha = scale_});
    return next.data();
  }

  bool resume() override {
    fill(y);
    return true;
  }

 private:
  BicgstabLScalars<T>* scalars() const { return scalars_.data(); }
  void multiply_next(const Array<T>& vectors, T* dots) const {
    if (system_.m) system_.m(next.data(), {.y = z});
    system_.a(z.data(),
              {.y = vectors.data() + l * stride_, .alpha = scale_, .dot_with = shadow, .dots = dots});
  }

  KrylovSystem<T> system_;
  int l;
  Real<T> scale_;  ///< Of A M, whose powers up to 2 l must stay in range
  Count stride_ = system_.stride();
  Array<BicgstabLScalars<T>> scalars_{1, system_.backend};
  Array<T> r{stride_ * (l + 1), system_.backend}, u{stride_ * (l + 1), system_.backend};
  Array<T> shadow = system_.vector(), next = system_.vector(), z = system_.m ? system_.vector() : next;
  Array<T> y = system_.vector();  ///< The correction is M y.
  BicgstabLCycle<T> cycle_{scalars(), system_.progress, l, stride_, r, u};
};

}  // namespace

template <class T>
MethodPtr<T> make_bicgstab_l(const KrylovSystem<T>& system, int degree, double gain) {
  return std::make_unique<BicgstabLMethod<T>>(system, degree, gain);
}

#define INSTANTIATE(T) template MethodPtr<T> make_bicgstab_l(const KrylovSystem<T>&, int, double);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
