// When a pivot counts as zero: when it is no larger than the rounding errors in the terms that made it.
// LAPACK asks for an exact zero, which one backend's rounding may give and another's not. Scaling the columns
// changes nothing, and a value that is not finite, wherever it is in the factors, fails some pivot.
#pragma once

#include "krylith/kernels/scalar.hpp"

namespace krylith::kernels {

enum class Factorization { cholesky, lu, qr };

/// Within a factor of 1.42 of the magnitude, and without a root.
template <class V>
KRYLITH_INLINE auto rough_size(V value) {
  if constexpr (std::is_floating_point_v<V>) {
    return std::fabs(value);
  } else {
    return std::fabs(value.re) + std::fabs(value.im);
  }
}

template <class T>
inline constexpr Real<T> pivot_noise = 4 * epsilon<T>;

/// The rounding errors in pivot k of LU or QR, as a share of it, from the terms `first`, `first + step`, ...
/// factors(i, j) is an entry of the factors as LAPACK packs them.
template <class T, class Factors>
KRYLITH_INLINE Real<T> noise_in_pivot(Factorization kind, const Factors& factors, Index k, int first = 0,
                                      int step = 1) {
  const Real<T> scale = pivot_noise<T> / rough_size(factors(k, k));
  Real<T> share = 0;
  if (kind == Factorization::lu) {
    KRYLITH_UNROLL(4)
    for (Index j = first; j < k; j += step)
      share += rough_size(factors(k, j)) * rough_size(factors(j, k)) * scale;
  } else if (kind == Factorization::qr) {
    // Reflections round several times for each entry.
    KRYLITH_UNROLL(4)
    for (Index j = first; j < k; j += step) share += squared_magnitude(factors(j, k) * (4 * scale));
  }
  return share;
}

/// `diagonal` is the entry of the matrix in the pivot's place.
template <class T>
KRYLITH_INLINE bool is_sound_pivot(Factorization kind, Native<T> pivot, Real<T> noise, Native<T> diagonal) {
  const Real<T> size = rough_size(pivot);
  if (!is_finite(pivot) || size == 0) return false;
  return kind == Factorization::cholesky ? size * size > pivot_noise<T> * real_part(diagonal) : noise < 1;
}

}  // namespace krylith::kernels
