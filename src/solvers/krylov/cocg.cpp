// van der Vorst and Melissen, "A Petrov-Galerkin type method for solving Ax = b, where A is symmetric
// complex", IEEE Trans. Magn. 26 (1990): CG with x^T y in place of x^H y.
#include "krylith/kernels/krylov/cocg.hpp"

#include "krylith/solvers/krylov/method.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class CocgMethod final : public KrylovMethod<T> {
 public:
  explicit CocgMethod(const KrylovSystem<T>& system) : system_(system) {}

  T* residual() override { return r.data(); }

  void start(double /*norm*/) override {
    upload({}, scalars(), *system_.backend);
    fill(p), fill(d);
    if (is_complex<T>) r.copy_to(q.data(), *system_.backend), system_.run(Conjugate<T>{q});
    if (!system_.m) precondition();
  }

  // Traffic with a diagonal M: A and 15n values (4 + 3 + 8); if they are real, 13n.
  void iterate() override {
    if (system_.m) precondition();
    system_.run(CocgDirection<T>{scalars(), z, p, q});
    system_.a(p.data(), {.y = q, .dot_with = conjugate_of(p), .dots = scalars()->mu});
    system_.run(CocgStep<T>{scalars(), system_.progress, p, system_.factors, q, d, r, z, !system_.m});
  }

  const T* correction(int /*steps*/) override { return d.data(); }

  bool resume() override {
    fill(d);
    return true;
  }

 private:
  CocgScalars<T>* scalars() const { return scalars_.data(); }
  const Array<T>& conjugate_of(const Array<T>& latest) const { return is_complex<T> ? q : latest; }
  void precondition() const {
    system_.precondition(r.data(), {.y = z, .dot_with = conjugate_of(r), .dots = scalars()->rho});
  }

  KrylovSystem<T> system_;
  Array<CocgScalars<T>> scalars_{1, system_.backend};
  Array<T> r = system_.vector(), p = system_.vector(), q = system_.vector(), d = system_.vector();
  Array<T> z = system_.preconditioned() ? system_.vector() : r;
};

}  // namespace

template <class T>
MethodPtr<T> make_cocg(const KrylovSystem<T>& system) {
  return std::make_unique<CocgMethod<T>>(system);
}

#define INSTANTIATE(T) template MethodPtr<T> make_cocg(const KrylovSystem<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
