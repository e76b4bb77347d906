// Saad, Yeung, Erhel and Guyomarc'h, "A deflated version of the conjugate gradient algorithm", SIAM J. Sci.
// Comput. 21 (2000). It has the form that rounding harms least: A-DEF2 of Tang, Nabben, Vuik and Erlangga,
// J. Sci. Comput. 39 (2009). That is CG from the start Q r, preconditioned by M + Q (I - A M), where
// Q = Z (Z^H A Z)^-1 Z^H.
#include "krylith/solvers/krylov/deflation.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
class DeflatedCgMethod final : public KrylovMethod<T> {
 public:
  DeflatedCgMethod(const KrylovSystem<T>& system, CoarseSolve<T> q) : system_(system), q(std::move(q)) {
    KrylovSystem<T> deflated = system;
    deflated.factors = nullptr;
    deflated.m = [this](const T* r, const Epilogue<T>& out) {
      if (system_.preconditioned()) system_.precondition(r, {.y = z});
      Epilogue<T> plus_z = out;
      plus_z.b = system_.preconditioned() ? z.data() : r;
      system_.a(system_.preconditioned() ? z.data() : r, {.y = t, .alpha = T{-1}, .b = r});
      this->q(t.data(), plus_z);
    };
    cg_ = make_cg(deflated);
  }

  T* residual() override { return cg_->residual(); }

  void start(double norm) override {
    q(residual(), {.y = first_d});
    system_.a(first_d.data(), {.y = residual(), .alpha = T{-1}, .b = residual()});
    cg_->start(norm);
  }

  void iterate() override { cg_->iterate(); }

  const T* correction(int steps) override {
    system_.run(DiagonalProduct<T>{{}, cg_->correction(steps), {.y = t, .b = first_d}});
    return t.data();
  }

  bool resume() override {
    fill(first_d);
    return cg_->resume();
  }

 private:
  KrylovSystem<T> system_;
  CoarseSolve<T> q;
  Array<T> first_d = system_.vector(), t = system_.vector();
  Array<T> z = system_.preconditioned() ? system_.vector() : Array<T>();
  MethodPtr<T> cg_;
};

}  // namespace

template <class T>
MethodPtr<T> make_deflated_cg(const KrylovSystem<T>& system, CoarseSolve<T> q) {
  return q ? std::make_unique<DeflatedCgMethod<T>>(system, std::move(q)) : make_cg(system);
}

#define INSTANTIATE(T) template MethodPtr<T> make_deflated_cg(const KrylovSystem<T>&, CoarseSolve<T>);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
