// The vector updates of BiCGStab. Given the factors of a diagonal preconditioner, they apply it too.
#pragma once

#include "krylith/kernels/krylov/progress.hpp"

namespace krylith::kernels {

template <class T>
struct BicgstabScalars {
  T shadow_v[2];  ///< (shadow, v) and, unused, (v, v)
  T s_t[2];       ///< (s, t) and (t, t)
  Native<T> rho, beta, omega;

  KRYLITH_INLINE Native<T> alpha() const { return guarded_ratio(rho, In<T>(shadow_v)[0]); }
  KRYLITH_INLINE Native<T> next_omega() const {
    return guarded_ratio(conjugate(In<T>(s_t)[0]), In<T>(s_t)[1]);
  }

  /// Ends an iteration, given (shadow, r) and |r|. False on breakdown.
  KRYLITH_INLINE bool go_on(Native<T> next_rho, double residual) {
    omega = next_omega();
    beta = guarded_ratio(next_rho, rho) * guarded_ratio(alpha(), omega);
    rho = next_rho;
    return !(has_exploded<T>(residual) || beta == Native<T>{} ||
             magnitude(rho) <= epsilon<T> * epsilon<T> * residual);
  }
};

/// p = r + beta (p - omega v)
template <class T>
struct BicgstabDirection {
  using Lane = T;
  const BicgstabScalars<T>* scalars;
  In<T> r, v, factors;
  Out<T> p, preconditioned;
  Native<T> beta = {}, omega = {};

  KRYLITH_INLINE bool prepare(int) {
    beta = scalars->beta, omega = scalars->omega;
    return true;
  }
  KRYLITH_INLINE void operator()(auto at) const {
    const auto direction = beta == Native<T>{} ? at(r) : at(r) + beta * (at(p) - omega * at(v));
    if (factors) at.store(preconditioned, at(factors) * direction);
    at.store(p, direction);
  }
};

/// s = r - alpha v, in place
template <class T>
struct BicgstabHalfStep {
  using Lane = T;
  const BicgstabScalars<T>* scalars;
  In<T> v, factors;
  Out<T> r, preconditioned;
  Native<T> alpha = {};

  KRYLITH_INLINE bool prepare(int) {
    alpha = scalars->alpha();
    return true;
  }
  KRYLITH_INLINE void operator()(auto at) const { update(at); }
  KRYLITH_INLINE auto update(auto at) const {
    const auto s = at(r) - alpha * at(v);
    if (factors) at.store(preconditioned, at(factors) * s);
    at.store(r, s);
    return s;
  }
};

/// x += alpha y + omega z and r = s - omega t, with |r| and the next rho
template <class T>
struct BicgstabFullStep {
  using Lane = T;
  using Sum = Sums<Native<T>, 2>;
  BicgstabScalars<T>* scalars;
  Progress* progress;
  In<T> y, z, t, shadow;
  Out<T> r, x;
  Native<T> alpha = {}, omega = {};

  KRYLITH_INLINE bool prepare(int) {
    alpha = scalars->alpha(), omega = scalars->next_omega();
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto new_x = at(x) + alpha * at(y) + omega * at(z), residual = at(r) - omega * at(t);
    sum[0] += squared_magnitude(residual);
    sum[1] += conjugate(at(shadow)) * residual;
    at.store(x, new_x);
    at.store(r, residual);
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    const double residual = std::sqrt(real_part(sum[0]));
    progress->advance(residual, !scalars->go_on(sum[1], residual));
  }
};

}  // namespace krylith::kernels
