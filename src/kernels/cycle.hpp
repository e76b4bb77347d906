// The kernels of a multigrid cycle and of its set-up. T is the user's scalar type, and P the hierarchy's.
#pragma once

#include "krylith/kernels/multigrid/coarsest.hpp"
#include "krylith/kernels/multigrid/scaling.hpp"
#include "krylith/kernels/multigrid/smoothing.hpp"

namespace krylith::kernels {

/// The K-cycle looks for x = a_0 c_0 + a_1 c_1 whose residual is orthogonal to two test vectors.
/// Notay and Vassilevski, Numer. Linear Algebra Appl. 15 (2008).
template <class P>
struct WeighCorrections {
  using Lane = P;
  using Sum = Sums<Native<P>, 6>;
  static constexpr Real<P> negligible = 100 * epsilon<P>;
  In<P> tests[2], products[2], b;
  Out<P> weights;

  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    for (int t = 0; t < 2; ++t) {
      const auto test = conjugate(at(tests[t]));
      sum[3 * t] += test * at(products[0]), sum[3 * t + 1] += test * at(products[1]),
          sum[3 * t + 2] += test * at(b);
    }
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    const Native<P> factor = guarded_ratio(sum[3], sum[0]), pivot = sum[4] - factor * sum[1];
    const bool independent = magnitude(pivot) > negligible * magnitude(sum[4]);
    weights[1] = independent ? guarded_ratio(sum[5] - factor * sum[2], pivot) : Native<P>{};
    weights[0] = guarded_ratio(sum[2] - sum[1] * weights[1], sum[0]);
  }
};

/// y = b - a_0 v_0 if there is a b, and else a_0 v_0 + a_1 v_1.
template <class P>
struct CombineCorrections {
  using Lane = P;
  In<P> weights, vectors[2], b;
  Out<P> y;
  Native<P> first = {}, second = {};

  KRYLITH_INLINE bool prepare(int) {
    first = weights[0], second = weights[1];
    return true;
  }
  KRYLITH_INLINE void operator()(auto at) const {
    at.store(y, b ? at(b) - first * at(vectors[0]) : first * at(vectors[0]) + second * at(vectors[1]));
  }
};

template <class T, class P>
using MixedKernels =
    List<Rescale<T, P>, EnterCycle<T, P>, LeaveCycle<T, P>, ApplyInverse<T, P>, RandomStart<T, P>>;

template <class T>
using CycleKernelsOf = List<FindScales<T>, MeasureDrift<T>, SampleImbalance<T>, BoundNoise<T>,
                            StartElimination<T>, Eliminate<T>, LanczosStep<T>, Relax<T>, WeighCorrections<T>,
                            CombineCorrections<T>, MixedKernels<T, T>, MixedKernels<T, Reduced<T>>>;

struct CycleKernels : ForEachScalar<CycleKernelsOf> {};

}  // namespace krylith::kernels
