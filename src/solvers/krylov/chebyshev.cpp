// Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., Algorithm 12.1.
#include "krylith/kernels/krylov/chebyshev.hpp"

#include "krylith/solvers/krylov/method.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class ChebyshevMethod final : public KrylovMethod<T> {
 public:
  ChebyshevMethod(const KrylovSystem<T>& system, Interval bounds)
      : system_(system), centre_((bounds.far + bounds.near) / 2), spread_((bounds.far - centre_) / centre_) {}

  T* residual() override { return r.data(); }

  void start(double /*norm*/) override {
    upload({.rho = spread_, .of_z = 1 / centre_}, scalars(), *system_.backend);
    fill(p), fill(d);
  }

  // Traffic with a diagonal M: A and 9n values (6 + 3).
  void iterate() override {
    if (system_.m) system_.m(r.data(), {.y = z});
    system_.run(ChebyshevStep<T>{scalars(), z, system_.factors, p, d});
    system_.a(p.data(), {.y = r, .alpha = T{-1}, .b = r, .dot_with = r, .dots = scalars()->dots});
    system_.backend->run(1, ChebyshevAdvance<T>{scalars(), system_.progress, centre_, spread_});
  }

  const T* correction(int /*steps*/) override { return d.data(); }

  bool resume() override {
    fill(d);
    return true;
  }

 private:
  ChebyshevScalars<T>* scalars() const { return scalars_.data(); }

  KrylovSystem<T> system_;
  double centre_, spread_;
  Array<ChebyshevScalars<T>> scalars_{1, system_.backend};
  Array<T> r = system_.vector(), p = system_.vector(), d = system_.vector();
  Array<T> z = system_.m ? system_.vector() : r;
};

}  // namespace

template <class T>
MethodPtr<T> make_chebyshev(const KrylovSystem<T>& system, Interval bounds) {
  return std::make_unique<ChebyshevMethod<T>>(system, bounds);
}

#define INSTANTIATE(T) template MethodPtr<T> make_chebyshev(const KrylovSystem<T>&, Interval);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
