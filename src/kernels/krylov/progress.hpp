// The stopping test of an iteration, kept where the vectors live.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

enum class Stop : int {
  running,
  target,     ///< The recurrence says that the residual is small enough
  limit,      ///< No iterations left, in all or before a restart
  breakdown,  ///< A denominator vanished, or had the wrong sign
  not_finite,
};

/// The methods work on a residual scaled to about unit norm, so that their sums stay in range.
struct Progress {
  static constexpr int max_batch = 64;

  Stop stop;  ///< Recorded iterations do nothing unless this is Stop::running
  int step;   ///< Iterations since the method was started
  int limit;
  double target;
  double residuals[max_batch];  ///< The latest norms, by step % max_batch

  KRYLITH_INLINE void advance(double residual, bool broke_down) {
    residuals[step % max_batch] = residual;
    ++step;
    if (!is_finite(residual)) {
      stop = Stop::not_finite;
    } else if (residual <= target) {
      stop = Stop::target;
    } else if (broke_down) {
      stop = Stop::breakdown;
    } else if (step >= limit) {
      stop = Stop::limit;
    }
  }
};

/// A stationary iteration whose residual has grown to this will not come back.
inline constexpr double runaway = 1e10;

/// Whether a residual has grown as it does when a denominator was only rounding error.
template <class T>
KRYLITH_INLINE bool has_exploded(double residual) {
  return residual * epsilon<T> > 0.1;
}

/// Whether a step has left much of the inner product that it should remove. Vectors that a recurrence keeps
/// in place of products with M and A have then drifted away from them, and only a restart helps.
template <class V, class R>
KRYLITH_INLINE bool has_drifted(V after, R before) {
  return magnitude(after) > 0.1 * magnitude(before);
}

/// Scales a true residual for a method to start from. A component that is only the rounding error of b
/// is dropped: no x can remove it, and in a penalty row it would drown all the others.
template <class T>
struct NormaliseResidual {
  static constexpr Real<T> noise = epsilon<T>;
  using Sum = Sums<double, 1>;
  In<T> residual, b, row_scales;
  Real<T> inverse_scale;
  Out<T> r;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& sum) const {
    const bool is_noise = magnitude(residual[i]) <= noise * magnitude(b[i]);
    const Native<T> scaled = row_scales ? residual[i] * row_scales[i] : residual[i];
    const Native<T> value = is_noise ? Native<T>{} : scaled * inverse_scale;
    sum[0] += squared_magnitude(value);
    r[i] = value;
  }
};

/// The factors on either side of W A M W^-1. A diagonal M joins W^-1.
template <class T>
struct MakeRowScales {
  In<Real<T>> weights;
  In<T> diagonal;
  Out<T> left, right;

  KRYLITH_INLINE void operator()(Count i) const {
    left[i] = weights[i];
    right[i] = (diagonal ? diagonal[i] : Native<T>(Real<T>{1})) / weights[i];
  }
};

}  // namespace krylith::kernels
