#include "krylith/solvers/krylov/spectrum.hpp"

#include "krylith/utils/fail.hpp"

namespace krylith {

template <class T>
Interval spectrum_bounds(const KrylovSystem<T>& /*system*/, const IterationOptions& options) {
  const auto &smallest = options.smallest_eigenvalue, &largest = options.largest_eigenvalue;
  if (!smallest || !largest) fail("Chebyshev iteration needs smallest_eigenvalue and largest_eigenvalue");
  return {*smallest, *largest};
}

#define INSTANTIATE(T) template Interval spectrum_bounds(const KrylovSystem<T>&, const IterationOptions&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
