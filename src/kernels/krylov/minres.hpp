// The vector updates of MINRES. The Lanczos vectors u, z = M u, and the directions w are stored unscaled.
#pragma once

#include "krylith/kernels/krylov/cg.hpp"

namespace krylith::kernels {

template <class T>
struct MinresScalars {
  T u_z[2], z_q[2];  ///< (u, M u) and (z, A z), each beside a norm that is not used
  Real<T> sign;      ///< Of M, which may be negative definite
  Real<T> beta, old_beta;
  Real<T> cosine, sine, delta_bar, far_entry, phi_bar;  ///< The QR factorisation of the tridiagonal matrix
  Real<T> inverse_gamma[2];                             ///< The scales of the latest two directions

  KRYLITH_INLINE Real<T> alpha() const { return guarded_ratio(real_part_of(z_q), beta * beta); }
};

/// Launched once, when (u, M u) of the first residual is known.
template <class T>
struct MinresStart {
  MinresScalars<T>* scalars;

  KRYLITH_INLINE void operator()(Count) const {
    const Real<T> square = real_part_of(scalars->u_z), beta = std::sqrt(std::fabs(square));
    *scalars = {.sign = Real<T>(square < 0 ? -1 : 1), .beta = beta, .cosine = -1, .phi_bar = beta};
  }
};

/// The next Lanczos vector, and the next direction.
template <class T>
struct MinresLanczos {
  using Lane = T;
  const MinresScalars<T>* scalars;
  In<T> z, q;
  Out<T> u, old_u, w, old_w;
  Real<T> scale = 0, of_u = 0, of_old_u = 0, of_w = 0, of_old_w = 0;

  KRYLITH_INLINE bool prepare(int) {
    const MinresScalars<T>& s = *scalars;
    scale = guarded_ratio(s.sign, s.beta);
    of_u = guarded_ratio(s.alpha(), s.beta), of_old_u = guarded_ratio(s.beta, s.old_beta);
    of_w = (s.cosine * s.delta_bar + s.sine * s.alpha()) * s.inverse_gamma[0];
    of_old_w = s.far_entry * s.inverse_gamma[1];
    return true;
  }

  KRYLITH_INLINE void operator()(auto at) const {
    const auto this_u = at(u), next_u = at(q) * scale - this_u * of_u - at(old_u) * of_old_u;
    const auto this_w = at(w), next_w = at(z) * scale - this_w * of_w - at(old_w) * of_old_w;
    at.store(old_u, this_u), at.store(u, next_u);
    at.store(old_w, this_w), at.store(w, next_w);
  }
};

/// x += step w. The method minimises another norm of the residual, so r has a recurrence of its own.
template <class T>
struct MinresStep {
  using Lane = T;
  using Sum = Sums<Native<T>, 1>;
  MinresScalars<T>* scalars;
  Progress* progress;
  In<T> u, w;
  Out<T> r, x;
  Real<T> beta = 0, inverse_gamma = 0, cosine = 0, sine = 0, step = 0;

  KRYLITH_INLINE bool prepare(int) {
    const MinresScalars<T>& s = *scalars;
    const Real<T> square = s.sign * real_part_of(s.u_z),
                  gamma_bar = s.sine * s.delta_bar - s.cosine * s.alpha();
    beta = std::sqrt(std::fabs(square));
    inverse_gamma = square < 0 ? 0 : guarded_ratio<Real<T>>(1, std::hypot(gamma_bar, beta));
    cosine = gamma_bar * inverse_gamma, sine = inverse_gamma == 0 ? 1 : beta * inverse_gamma;
    step = cosine * s.phi_bar * inverse_gamma;
    return true;
  }

  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto residual = at(r) * (sine * sine) - at(u) * step;
    sum[0] += squared_magnitude(residual);
    at.store(x, at(x) + at(w) * step), at.store(r, residual);
  }

  KRYLITH_INLINE void finish(const Sum& sum) const {
    MinresScalars<T>& s = *scalars;
    s.far_entry = s.sine * beta, s.delta_bar = -s.cosine * beta;
    s.cosine = cosine, s.sine = sine, s.phi_bar *= sine;
    s.old_beta = s.beta, s.beta = beta;
    s.inverse_gamma[1] = s.inverse_gamma[0], s.inverse_gamma[0] = inverse_gamma;
    progress->advance(std::sqrt(real_part(sum[0])), inverse_gamma == 0 || beta == 0);
  }
};

/// Makes a diagonal preconditioner definite.
template <class T>
struct TakeMagnitudes {
  In<T> from;
  Out<T> to;

  KRYLITH_INLINE void operator()(Count i) const { to[i] = magnitude(from[i]); }
};

}  // namespace krylith::kernels
