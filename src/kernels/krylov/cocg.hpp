// The vector updates of COCG. A product's own dot conjugates one side, so each update leaves the conjugate
// of its result in q, which is free by then.
#pragma once

#include "krylith/kernels/krylov/progress.hpp"

namespace krylith::kernels {

template <class T>
struct CocgScalars {
  T rho[2], mu[2];  ///< r^T z and p^T A p, each beside a norm that is not used
  Native<T> old_rho;
};

/// p = z + beta p
template <class T>
struct CocgDirection {
  using Lane = T;
  const CocgScalars<T>* scalars;
  In<T> z;
  Out<T> p, q;
  Native<T> beta = {};

  KRYLITH_INLINE bool prepare(int) {
    beta = guarded_ratio(In<T>(scalars->rho)[0], scalars->old_rho);
    return true;
  }
  KRYLITH_INLINE void operator()(auto at) const {
    const auto direction = at(z) + beta * at(p);
    at.store(p, direction);
    if constexpr (is_complex<T>) at.store(q, conjugate(direction));
  }
};

/// x += alpha p and r -= alpha q, with |r|. Unless M is applied afterwards, also z = M r and r^T z.
template <class T>
struct CocgStep {
  using Lane = T;
  using Sum = Sums<Native<T>, 2>;
  CocgScalars<T>* scalars;
  Progress* progress;
  In<T> p, factors;
  Out<T> q, x, r, z;
  bool applies_m;
  Native<T> alpha = {};

  KRYLITH_INLINE bool prepare(int) {
    alpha = guarded_ratio(In<T>(scalars->rho)[0], In<T>(scalars->mu)[0]);
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto new_x = at(x) + alpha * at(p), residual = at(r) - alpha * at(q);
    const auto preconditioned = factors ? at(factors) * residual : residual;
    sum[0] += squared_magnitude(residual);
    sum[1] += residual * preconditioned;
    at.store(x, new_x), at.store(r, residual);
    if (factors) at.store(z, preconditioned);
    if (is_complex<T> && !applies_m) at.store(q, conjugate(residual));
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    const double residual = std::sqrt(real_part(sum[0]));
    scalars->old_rho = In<T>(scalars->rho)[0];
    Out<T>(scalars->rho)[0] = sum[1];
    progress->advance(residual, alpha == Native<T>{} || has_exploded<T>(residual));
  }
};

}  // namespace krylith::kernels
