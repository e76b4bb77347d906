// Ghysels and Vanroose, "Hiding global synchronization latency in the preconditioned Conjugate Gradient
// algorithm", Parallel Comput. 40 (2014). An iteration has one reduction, which neither M nor A waits for.
#include "krylith/kernels/krylov/pipelined_cg.hpp"

#include "krylith/solvers/krylov/method.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class PipelinedCgMethod final : public KrylovMethod<T> {
 public:
  explicit PipelinedCgMethod(const KrylovSystem<T>& system) : system_(system) {}

  T* residual() override { return r.data(); }

  void start(double /*norm*/) override {
    upload({}, scalars(), *system_.backend);
    for (const Array<T>* vector : {&p, &s, &z, &d}) fill(*vector);
    if (system_.m) fill(q);
    const Array<T>& first_u = system_.m ? u : n;
    system_.precondition(r.data(), {.y = first_u, .dot_with = r, .dots = scalars()->gamma});
    system_.a(first_u.data(), {.y = w, .dot_with = first_u, .dots = scalars()->delta});
    if (system_.factors) system_.precondition(w.data(), {.y = m});
  }

  // Traffic with a diagonal M: A and 17n values (2 + 15).
  void iterate() override {
    if (system_.m) system_.m(w.data(), {.y = m});
    system_.a(m.data(), {.y = n});
    system_.run(
        PipelinedCgStep<T>{scalars(), system_.progress, n, system_.factors, m, p, s, q, z, d, r, u, w});
  }

  const T* correction(int /*steps*/) override { return d.data(); }

  bool resume() override {
    fill(d);
    return true;
  }

 private:
  PipelinedCgScalars<T>* scalars() const { return scalars_.data(); }

  KrylovSystem<T> system_;
  Array<PipelinedCgScalars<T>> scalars_{1, system_.backend};
  Array<T> r = system_.vector(), w = system_.vector(), n = system_.vector(), p = system_.vector(),
           s = system_.vector(), z = system_.vector(), d = system_.vector();
  Array<T> m = system_.preconditioned() ? system_.vector() : w;
  Array<T> u = system_.m ? system_.vector() : Array<T>(), q = system_.m ? system_.vector() : Array<T>();
};

}  // namespace

template <class T>
MethodPtr<T> make_pipelined_cg(const KrylovSystem<T>& system) {
  return std::make_unique<PipelinedCgMethod<T>>(system);
}

#define INSTANTIATE(T) template MethodPtr<T> make_pipelined_cg(const KrylovSystem<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
