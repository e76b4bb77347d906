// The two half steps of BiCGStab, each followed by a quasi-minimisation. That moves the iterate a share c^2
// of the way to BiCGStab's, and so its residual too, which therefore need not be estimated.
#pragma once

#include "krylith/kernels/krylov/bicgstab.hpp"

namespace krylith::kernels {

template <class T>
struct QmrcgstabScalars {
  BicgstabScalars<T> bicgstab;
  Real<T> tau_squared, s_s;
};

/// Also yields (s, s).
template <class T>
struct QmrcgstabHalfStep : BicgstabHalfStep<T> {
  using Sum = Sums<Native<T>, 1>;
  Real<T>* s_s;

  KRYLITH_INLINE void operator()(auto at, auto& sum) const { sum[0] += squared_magnitude(this->update(at)); }
  KRYLITH_INLINE void finish(const Sum& sum) const { *s_s = real_part(sum[0]); }
};

/// `lead` is BiCGStab's iterate less x, and `residual` is that of x.
template <class T>
struct QmrcgstabFullStep {
  using Lane = T;
  using Sum = Sums<Native<T>, 3>;
  QmrcgstabScalars<T>* scalars;
  Progress* progress;
  In<T> y, z, t, shadow;
  Out<T> r, lead, x, residual;
  Native<T> alpha = {}, omega = {};
  Real<T> first_share = 0, second_share = 0;

  KRYLITH_INLINE bool prepare(int) {
    alpha = scalars->bicgstab.alpha(), omega = scalars->bicgstab.next_omega();
    // Knowing (r, r) beforehand lets one pass do both. Its rounding error only shifts a weight.
    const Real<T> s_s = scalars->s_s,
                  r_r = larger<Real<T>>(s_s - real_part(omega * In<T>(scalars->bicgstab.s_t)[0]), 0);
    first_share = guarded_ratio(scalars->tau_squared, scalars->tau_squared + s_s);
    second_share = guarded_ratio(first_share * s_s, first_share * s_s + r_r);
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto s = at(r), new_r = s - omega * at(t);
    const auto half_lead = at(lead) + alpha * at(y),
               full_lead = half_lead * (1 - first_share) + omega * at(z);
    const auto new_x = at(x) + half_lead * first_share + full_lead * second_share;
    const auto smoothed =
        (at(residual) * (1 - first_share) + s * first_share) * (1 - second_share) + new_r * second_share;
    sum[0] += squared_magnitude(new_r);
    sum[1] += conjugate(at(shadow)) * new_r;
    sum[2] += squared_magnitude(smoothed);
    at.store(lead, full_lead * (1 - second_share)), at.store(x, new_x);
    at.store(r, new_r), at.store(residual, smoothed);
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    scalars->tau_squared = second_share * real_part(sum[0]);
    progress->advance(std::sqrt(real_part(sum[2])),
                      !scalars->bicgstab.go_on(sum[1], std::sqrt(real_part(sum[0]))));
  }
};

}  // namespace krylith::kernels
