// Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., Algorithm 6.20, in the inner product of M.
#include "krylith/kernels/krylov/cr.hpp"

#include "krylith/solvers/krylov/method.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class CrMethod final : public KrylovMethod<T> {
 public:
  explicit CrMethod(const KrylovSystem<T>& system) : system_(system) {}

  T* residual() override { return r.data(); }

  void start(double /*norm*/) override {
    upload({}, scalars(), *system_.backend);
    for (const Array<T>* vector : {&p, &q, &d}) fill(*vector);
    if (system_.preconditioned()) system_.precondition(r.data(), {.y = z});
  }

  // Traffic with a diagonal M: A and 17n values (2 + 7 + 8).
  void iterate() override {
    system_.a(z.data(), {.y = w, .dot_with = z, .dots = scalars()->rho});
    system_.run(CrDirection<T>{scalars(), z, w, system_.factors, p, q});
    T* s = system_.m ? w.data() : nullptr;
    if (s) system_.m(q.data(), {.y = s, .dot_with = q, .dots = scalars()->q_s});
    system_.run(CrStep<T>{scalars(), system_.progress, p, q, s, system_.factors, d, r, z});
  }

  const T* correction(int /*steps*/) override { return d.data(); }

  bool resume() override {
    fill(d);
    return true;
  }

 private:
  CrScalars<T>* scalars() const { return scalars_.data(); }

  KrylovSystem<T> system_;
  Array<CrScalars<T>> scalars_{1, system_.backend};
  Array<T> r = system_.vector(), p = system_.vector(), q = system_.vector(), w = system_.vector(),
           d = system_.vector();
  Array<T> z = system_.preconditioned() ? system_.vector() : r;
};

}  // namespace

template <class T>
MethodPtr<T> make_cr(const KrylovSystem<T>& system) {
  return std::make_unique<CrMethod<T>>(system);
}

#define INSTANTIATE(T) template MethodPtr<T> make_cr(const KrylovSystem<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
