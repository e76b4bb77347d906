// Sums and maxima in forms that a compiler can vectorize.
#pragma once

#include <cstring>

#include "krylith/kernels/scalar.hpp"

namespace krylith::kernels {

/// An integer that is ordered as the sizes are, with NaN above them all.
KRYLITH_INLINE std::uint64_t rank_of(double size) {
  std::uint64_t bits = 0;
  memcpy(&bits, &size, sizeof bits);
  return bits & ~std::uint64_t{0} >> 1;
}

KRYLITH_INLINE double size_of_rank(std::uint64_t rank) {
  double size = 0;
  memcpy(&size, &rank, sizeof size);
  return size;
}

/// The sum of a power of two of terms.
template <class V, int Terms>
KRYLITH_INLINE V add_by_halves(const V (&terms)[Terms]) {
  if constexpr (Terms == 1) {
    return terms[0];
  } else {
    V halves[Terms / 2];
    for (int k = 0; k < Terms / 2; ++k) halves[k] = terms[k] + terms[k + Terms / 2];
    return add_by_halves(halves);
  }
}

/// Adds up the lanes' parts, in a scratch that has room for one from each.
template <class Team, class V>
KRYLITH_INLINE void write_team_sum(const Team& team, V mine, V& total) {
  team.scratch[team.lane] = mine;
  team.sync();
  if (team.lane != 0) return;
  for (int lane = 1; lane < Team::size; ++lane) mine += team.scratch[lane];
  total = mine;
}

}  // namespace krylith::kernels
