#include "krylith/solvers/eigen/tridiagonal.hpp"

#include <algorithm>
#include <cmath>

namespace krylith {

// The top of the spectrum of sign T, by bisection: beyond it, all the pivots of shift - sign T are positive.
Tridiagonal::RitzValue Tridiagonal::end(double sign) const {
  double bound = 0, error = HUGE_VAL;
  for (std::size_t j = 0; j < diagonal.size(); ++j)
    bound = std::max(bound, std::abs(diagonal[j]) + 2 * std::sqrt(squares[j]) +
                                (j > 0 ? 2 * std::sqrt(squares[j - 1]) : 0));
  if (bound == 0) return {0, diagonal.empty() ? error : 0};
  double low = -2 * bound, high = 2 * bound;
  for (int round = 0; round < 56; ++round) {
    const double shift = (low + high) / 2;
    // Each leading block yields a vector that ends in one, with this squared length and a known residual.
    double pivot = 1, length = 0, least = HUGE_VAL;
    for (std::size_t j = 0; j < diagonal.size() && pivot > 0; ++j) {
      const double coupling = j > 0 ? squares[j - 1] / pivot : 0;
      length = 1 + coupling * length / pivot;
      pivot = shift - sign * diagonal[j] - coupling;
      least = std::min(least, (pivot * pivot + squares[j]) / length);
    }
    (pivot > 0 ? high : low) = shift;
    if (pivot > 0) error = std::sqrt(least);
  }
  return {sign * high, error};
}

}  // namespace krylith
