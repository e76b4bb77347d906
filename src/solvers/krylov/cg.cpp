// Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., Algorithm 9.1. For a preconditioner that
// varies, it is FCG(1) of Notay, "Flexible conjugate gradients", SIAM J. Sci. Comput. 22 (2000).
#include "krylith/kernels/krylov/cg.hpp"

#include "krylith/solvers/krylov/method.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class CgMethod final : public KrylovMethod<T> {
 public:
  explicit CgMethod(const KrylovSystem<T>& system) : system_(system) {}

  T* residual() override { return r.data(); }

  void start(double /*norm*/) override {
    upload({}, scalars(), *system_.backend);
    if (flexible_) fill(q);
    fill(p);
    fill(d);
    if (!system_.m) precondition();
  }

  // Traffic with a diagonal M: A and 11n values (5 + 2 + 4).
  void iterate() override {
    if (system_.m) precondition();
    if (flexible_) system_.run(Dot<T>{z, q, &scalars()->overlap});
    system_.run(CgDirection<T>{scalars(), z, p, d, flexible_});
    system_.a(p.data(), {.y = q, .dot_with = p, .dots = scalars()->curvature});
    system_.run(CgResidual<T>{scalars(), system_.progress, q, system_.factors, r, !system_.m});
  }

  const T* correction(int /*steps*/) override {
    system_.run(Axpby<T>{T{scalars_.get(0).step}, p, T{1}, d});
    upload({}, &scalars()->step, *system_.backend);
    return d.data();
  }

  bool resume() override {
    fill(d);
    return true;
  }

 private:
  CgScalars<T>* scalars() const { return scalars_.data(); }
  void precondition() const {
    system_.precondition(r.data(), {.y = z, .dot_with = r, .dots = scalars()->rho});
  }

  KrylovSystem<T> system_;
  bool flexible_ = system_.m && system_.flexible;
  Array<CgScalars<T>> scalars_{1, system_.backend};
  Array<T> r = system_.vector(), p = system_.vector(), q = system_.vector(), d = system_.vector();
  Array<T> z = system_.m ? system_.vector() : r;
};

}  // namespace

template <class T>
MethodPtr<T> make_cg(const KrylovSystem<T>& system) {
  return std::make_unique<CgMethod<T>>(system);
}

#define INSTANTIATE(T) template MethodPtr<T> make_cg(const KrylovSystem<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
