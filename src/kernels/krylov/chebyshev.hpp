// The update of Chebyshev iteration, whose coefficients depend on no sum.
#pragma once

#include "krylith/kernels/krylov/cg.hpp"

namespace krylith::kernels {

template <class T>
struct ChebyshevScalars {
  T dots[2];  ///< (r, r), after a sum that is not used
  double rho, of_p, of_z;
};

/// p = of_p p + of_z z and x += p. Given the factors of a diagonal M, `z` holds r.
template <class T>
struct ChebyshevStep {
  using Lane = T;
  const ChebyshevScalars<T>* scalars;
  In<T> z, factors;
  Out<T> p, x;
  Real<T> of_p = 0, of_z = 0;

  KRYLITH_INLINE bool prepare(int) {
    of_p = scalars->of_p, of_z = scalars->of_z;
    return true;
  }
  KRYLITH_INLINE void operator()(auto at) const {
    const auto new_p = at(p) * of_p + (factors ? at(factors) * at(z) : at(z)) * of_z, new_x = at(x) + new_p;
    at.store(p, new_p), at.store(x, new_x);
  }
};

/// Launched once: the next coefficients for the interval centre (1 +- spread), and the stopping test.
template <class T>
struct ChebyshevAdvance {
  ChebyshevScalars<T>* scalars;
  Progress* progress;
  double centre, spread;

  KRYLITH_INLINE void operator()(Count) const {
    const double divisor = 2 - spread * scalars->rho, rho = spread / divisor;
    scalars->of_p = rho * scalars->rho, scalars->of_z = 2 / (centre * divisor), scalars->rho = rho;
    const double residual = std::sqrt(real_part_of(scalars->dots + 1));
    progress->advance(residual, residual > runaway);
  }
};

}  // namespace krylith::kernels
