// The vector updates of LSQR. The vectors are stored as computed: beta u, alpha p and alpha v, with v = M p.
#pragma once

#include "krylith/kernels/krylov/cg.hpp"

namespace krylith::kernels {

template <class T>
struct LsqrScalars {
  T p_v[2];  ///< alpha^2, beside a norm that is not used
  Real<T> beta, phi_bar;
  Real<T> cosine, sine, rho;  ///< The latest rotation, and the diagonal entry that it left

  KRYLITH_INLINE Real<T> alpha() const { return std::sqrt(larger<Real<T>>(real_part_of(p_v), 0)); }
};

/// beta u = A v - alpha u, given the product.
template <class T>
struct LsqrLeft {
  using Lane = T;
  using Sum = Sums<Native<T>, 1>;
  LsqrScalars<T>* scalars;
  In<T> product;
  Out<T> u;
  Real<T> of_product = 0, of_u = 0;

  KRYLITH_INLINE bool prepare(int) {
    const Real<T> alpha = scalars->alpha();
    of_product = guarded_ratio<Real<T>>(1, alpha), of_u = guarded_ratio(alpha, scalars->beta);
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto next = at(product) * of_product - at(u) * of_u;
    sum[0] += squared_magnitude(next);
    at.store(u, next);
  }
  KRYLITH_INLINE void finish(const Sum& sum) const { scalars->beta = std::sqrt(real_part(sum[0])); }
};

/// w = v - (theta / rho) w and x += (phi / rho) w; then alpha p = A^H u - beta p, given the product.
/// Given the factors of a diagonal M, it makes the next v too.
template <class T>
struct LsqrRight {
  using Lane = T;
  using Sum = Sums<Native<T>, 2>;
  LsqrScalars<T>* scalars;
  Progress* progress;
  double normal_target;  ///< Of |A^H r| / |r|
  In<T> product, factors;
  Out<T> p, v, w, x;
  Real<T> of_v = 0, of_w = 0, of_product = 0, of_p = 0, cosine = 0, sine = 0, rho = 0, step = 0;

  KRYLITH_INLINE bool prepare(int) {
    const LsqrScalars<T>& s = *scalars;
    const Real<T> alpha = s.alpha(), rho_bar = -s.cosine * alpha;
    of_v = guarded_ratio<Real<T>>(1, alpha), of_w = guarded_ratio(s.sine * alpha, s.rho);
    of_product = guarded_ratio<Real<T>>(1, s.beta), of_p = s.beta * of_v;
    rho = std::hypot(rho_bar, s.beta);
    cosine = guarded_ratio(rho_bar, rho), sine = rho == 0 ? 1 : s.beta / rho;
    step = guarded_ratio(cosine * s.phi_bar, rho);
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto new_w = at(v) * of_v - at(w) * of_w, new_x = at(x) + new_w * step;
    const auto new_p = at(product) * of_product - at(p) * of_p, new_v = factors ? at(factors) * new_p : new_p;
    sum[0] += squared_magnitude(new_p);
    sum[1] += conjugate(new_p) * new_v;
    at.store(w, new_w), at.store(x, new_x), at.store(p, new_p);
    if (factors) at.store(v, new_v);
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    LsqrScalars<T>& s = *scalars;
    s.cosine = cosine, s.sine = sine, s.rho = rho, s.phi_bar *= sine;
    Out<T>(s.p_v)[0] = sum[1];
    progress->advance(s.phi_bar, rho == 0);
    if (rho > 0 && std::fabs(cosine) * std::sqrt(real_part(sum[0])) <= normal_target)
      progress->stop = Stop::target;
  }
};

/// The diagonal of B B^H.
template <class T>
struct SquareRows {
  Offsets offsets;
  In<T> values;
  Out<T> squares;
  Out<Index> positions;

  KRYLITH_INLINE void operator()(Count i) const {
    Real<T> sum = 0;
    for (Count k = offsets[i]; k < offsets[i + 1]; ++k) sum += squared_magnitude(values[k]);
    squares[i] = sum, positions[i] = static_cast<Index>(i);
  }
};

}  // namespace krylith::kernels
