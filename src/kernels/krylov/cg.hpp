// The vector updates of conjugate gradients.
#pragma once

#include "krylith/kernels/krylov/progress.hpp"

namespace krylith::kernels {

template <class T>
struct CgScalars {
  T rho[2];                    ///< (r, z) and, unused, (z, z)
  T curvature[2];              ///< (p, A p) and, unused, (A p, A p)
  Sums<Native<T>, 1> overlap;  ///< (z, A p), for a preconditioner that varies
  Real<T> old_rho, old_curvature;
  Real<T> step;  ///< x still lacks step * p
};

template <class T>
KRYLITH_INLINE Real<T> real_part_of(const T* value) {
  return real_part(In<T>(value)[0]);
}

/// x += step p, p = z + beta p. Updating x one iteration late saves a pass over p.
template <class T>
struct CgDirection {
  using Lane = T;
  const CgScalars<T>* scalars;
  In<T> z;
  Out<T> p, x;
  bool flexible;
  Real<T> step = 0, beta = 0;

  KRYLITH_INLINE bool prepare(int) {
    step = scalars->step;
    // Notay, SIAM J. Sci. Comput. 22 (2000): conjugate to the last direction by construction.
    beta = flexible ? -guarded_ratio(real_part(scalars->overlap[0]), scalars->old_curvature)
                    : guarded_ratio(real_part_of(scalars->rho), scalars->old_rho);
    return true;
  }
  KRYLITH_INLINE void operator()(auto at) const {
    const auto old_p = at(p), new_x = at(x) + old_p * step, new_p = at(z) + old_p * beta;
    at.store(x, new_x);
    at.store(p, new_p);
  }
};

/// r -= alpha q, with its norm. Given the factors of a diagonal preconditioner, the vector holds z = M r
/// in place of r, which spares the direction update a vector, and (r, z) comes from the same pass.
template <class T>
struct CgResidual {
  using Lane = T;
  using Sum = Sums<Native<T>, 2>;
  CgScalars<T>* scalars;
  Progress* progress;
  In<T> q, factors;
  Out<T> r;
  bool yields_rho;
  Real<T> alpha = 0;

  KRYLITH_INLINE bool prepare(int) {
    const Real<T> rho = real_part_of(scalars->rho), curvature = real_part_of(scalars->curvature);
    const bool definite = same_sign(rho, scalars->old_rho) && same_sign(curvature, scalars->old_curvature);
    alpha = definite ? guarded_ratio(rho, curvature) : 0;
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto updated = at(r) - (factors ? at(factors) * at(q) : at(q)) * alpha;
    const auto residual = factors ? updated / at(factors) : updated;
    sum[0] += squared_magnitude(residual);
    sum[1] += conjugate(residual) * updated;
    at.store(r, updated);
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    scalars->old_rho = real_part_of(scalars->rho);
    scalars->old_curvature = real_part_of(scalars->curvature);
    scalars->step = alpha;
    if (yields_rho) Out<T>(scalars->rho)[0] = sum[1];
    progress->advance(std::sqrt(real_part(sum[0])), alpha == 0);
  }

 private:
  KRYLITH_INLINE static bool same_sign(Real<T> now, Real<T> before) {
    return before == 0 || (now < 0) == (before < 0);
  }
};

}  // namespace krylith::kernels
