// The vector updates of conjugate residuals. Given the factors of a diagonal preconditioner, they apply it
// too.
#pragma once

#include "krylith/kernels/krylov/cg.hpp"

namespace krylith::kernels {

template <class T>
struct CrScalars {
  T rho[2], q_s[2];  ///< (z, A z) and (q, M q), each beside a norm that is not used
  Real<T> old_rho;
};

/// p = z + beta p and q = w + beta q, which keeps q = A p. It yields (q, M q) for a diagonal M.
template <class T>
struct CrDirection {
  using Lane = T;
  using Sum = Sums<Native<T>, 1>;
  CrScalars<T>* scalars;
  In<T> z, w, factors;
  Out<T> p, q;
  Real<T> beta = 0;

  KRYLITH_INLINE bool prepare(int) {
    beta = guarded_ratio(real_part_of(scalars->rho), scalars->old_rho);
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto new_p = at(z) + at(p) * beta, new_q = at(w) + at(q) * beta;
    sum[0] += conjugate(new_q) * (factors ? at(factors) * new_q : new_q);
    at.store(p, new_p), at.store(q, new_q);
  }
  KRYLITH_INLINE void finish(const Sum& sum) const { Out<T>(scalars->q_s)[0] = sum[0]; }
};

/// x += alpha p, r -= alpha q and z = M r, with |r|. Only an M that is not diagonal has an s = M q.
template <class T>
struct CrStep {
  using Lane = T;
  using Sum = Sums<Native<T>, 2>;
  CrScalars<T>* scalars;
  Progress* progress;
  In<T> p, q, s, factors;
  Out<T> x, r, z;
  Real<T> alpha = 0;

  KRYLITH_INLINE bool prepare(int) {
    alpha = guarded_ratio(real_part_of(scalars->rho), real_part_of(scalars->q_s));
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto new_x = at(x) + at(p) * alpha, residual = at(r) - at(q) * alpha;
    sum[0] += squared_magnitude(residual);
    if (s) sum[1] += conjugate(at(s)) * residual;
    if (s || factors) at.store(z, s ? at(z) - at(s) * alpha : at(factors) * residual);
    at.store(x, new_x), at.store(r, residual);
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    scalars->old_rho = real_part_of(scalars->rho);
    progress->advance(std::sqrt(real_part(sum[0])), alpha == 0 || has_drifted(sum[1], scalars->old_rho));
  }
};

}  // namespace krylith::kernels
