#pragma once

#include "krylith/kernels/krylov/progress.hpp"

namespace krylith::kernels {

/// d += z, with the norm of the new residual r.
template <class T>
struct RichardsonStep {
  using Lane = T;
  using Sum = Sums<Native<T>, 1>;
  Progress* progress;
  In<T> z, r;
  Out<T> d;

  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    sum[0] += squared_magnitude(at(r));
    at.store(d, at(d) + at(z));
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    const double residual = std::sqrt(real_part(sum[0]));
    progress->advance(residual, residual > runaway);
  }
};

}  // namespace krylith::kernels
