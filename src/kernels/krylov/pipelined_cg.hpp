// The one pass over the vectors of pipelined CG, with all of an iteration's sums.
#pragma once

#include "krylith/kernels/krylov/cg.hpp"

namespace krylith::kernels {

template <class T>
struct PipelinedCgScalars {
  T gamma[2], delta[2];  ///< (r, u) and (u, w), each beside a norm that is not used
  Real<T> old_gamma, old_alpha;
};

/// With u = M r, w = A u, m = M w and n = A m, and the directions p, s = A p, q = M s and z = A q.
/// A diagonal M needs no recurrences for u and q, which are then null, and is applied to w here.
template <class T>
struct PipelinedCgStep {
  using Lane = T;
  using Sum = Sums<Native<T>, 4>;
  PipelinedCgScalars<T>* scalars;
  Progress* progress;
  In<T> n, factors;
  Out<T> m, p, s, q, z, x, r, u, w;
  Real<T> alpha = 0, beta = 0;

  KRYLITH_INLINE bool prepare(int) {
    const Real<T> gamma = real_part_of(scalars->gamma), old_alpha = scalars->old_alpha;
    beta = guarded_ratio(gamma, scalars->old_gamma);
    alpha = guarded_ratio(gamma, real_part_of(scalars->delta) - guarded_ratio(beta * gamma, old_alpha));
    if (beta < 0 || (old_alpha != 0 && (alpha < 0) != (old_alpha < 0))) alpha = 0;
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    using V = decltype(at(r));
    const V old_r = at(r), old_w = at(w), factor = factors ? at(factors) : V{};
    const V old_u = u ? at(u) : factors ? factor * old_r : old_r;
    const V new_z = at(n) + at(z) * beta, new_s = old_w + at(s) * beta, new_p = old_u + at(p) * beta;
    const V new_q = u ? at(m) + at(q) * beta : V{};
    const V new_x = at(x) + new_p * alpha, new_r = old_r - new_s * alpha, new_w = old_w - new_z * alpha;
    const V new_u = u ? old_u - new_q * alpha : factors ? factor * new_r : new_r;
    sum[0] += squared_magnitude(new_r);
    sum[1] += conjugate(new_r) * new_u;
    sum[2] += conjugate(new_u) * new_w;
    sum[3] += conjugate(new_p) * new_r;
    at.store(z, new_z), at.store(s, new_s), at.store(p, new_p);
    at.store(x, new_x), at.store(r, new_r), at.store(w, new_w);
    if (u) at.store(q, new_q), at.store(u, new_u);
    if (factors) at.store(m, factor * new_w);
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    scalars->old_gamma = real_part_of(scalars->gamma), scalars->old_alpha = alpha;
    Out<T>(scalars->gamma)[0] = sum[1], Out<T>(scalars->delta)[0] = sum[2];
    progress->advance(std::sqrt(real_part(sum[0])), alpha == 0 || has_drifted(sum[3], scalars->old_gamma));
  }
};

}  // namespace krylith::kernels
