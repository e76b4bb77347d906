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

/// factors(i, j) is an entry of the factors as LAPACK packs them, and `diagonal` is entry (k, k) of the
/// matrix.
template <class T, class Factors>
KRYLITH_INLINE bool is_sound_pivot(Factorization kind, const Factors& factors, Index k, Native<T> diagonal) {
  constexpr Real<T> noise = 4 * epsilon<T>;
  const Native<T> pivot = factors(k, k);
  const Real<T> size = rough_size(pivot);
  if (!is_finite(pivot) || size == 0) return false;
  if (kind == Factorization::cholesky) return size * size > noise * real_part(diagonal);
  Real<T> terms = 0;
  if (kind == Factorization::lu) {
    KRYLITH_UNROLL(16)
    for (Index j = 0; j < k; ++j) terms += noise * rough_size(factors(k, j)) * rough_size(factors(j, k));
    return terms < size;
  }
  const Real<T> scale = 4 * noise / size;  // Reflections round several times for each entry.
  KRYLITH_UNROLL(16)
  for (Index j = 0; j < k; ++j) terms += squared_magnitude(factors(j, k) * scale);
  return terms < 1;
}

}  // namespace krylith::kernels
