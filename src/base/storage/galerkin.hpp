// The triple product P^H A P.
#pragma once

#include "krylith/base/storage/blocks.hpp"

namespace krylith {

/// All that depends only on the patterns of A and P.
struct GalerkinPatterns {
  /// For Q^H A P.
  GalerkinPatterns(const Pattern& q, const Pattern& a, const Pattern& p)
      : r(q), ap(product_pattern(a, p)), coarse(product_pattern(r, ap)) {}

  TransposedPattern r;
  Pattern ap, coarse;

  template <class T>
  [[nodiscard]] Blocks<T> restriction(const Blocks<T>& p) const {
    return p.transposed(r, true);
  }
  template <class T>
  [[nodiscard]] Blocks<T> product(const Blocks<T>& restriction, const Blocks<T>& a,
                                  const Blocks<T>& p) const {
    return restriction.times(a.times(p, ap), coarse);
  }
};

}  // namespace krylith
