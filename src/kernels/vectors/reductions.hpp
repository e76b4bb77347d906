// Reductions over vectors. All compute in double precision, where counts and positions are exact too.
#pragma once

#include "krylith/kernels/vectors/stream.hpp"

namespace krylith::kernels {

/// A reduction of one vector to a plain sum, unless it says otherwise.
template <class T>
struct OverVector {
  using Value = Native<InDouble<T>>;
  template <class V>
  using Total = Sums<V, 1>;
  static constexpr int batch = 64 / sizeof(T);
  In<T> x;

  KRYLITH_INLINE auto load(auto at) const { return at(x); }
};

template <class T>
struct SumValues : OverVector<T> {
  KRYLITH_INLINE void operator()(auto /*at*/, const auto& x, auto& total) const { total[0] += x; }
};

template <class T>
struct SumMagnitudes : OverVector<T> {
  KRYLITH_INLINE void operator()(auto at, const auto& x, auto& total) const { total[0] += at.abs(x); }
};

template <class R>
struct SumSquares : OverVector<R> {
  KRYLITH_INLINE void operator()(auto /*at*/, const auto& x, auto& total) const { total[0] += x * x; }
};

template <class R>
struct CountNegative : OverVector<R> {
  template <class V>
  KRYLITH_INLINE void operator()(auto /*at*/, const V& x, auto& total) const {
    total[0] += x < 0 ? V{} + 1 : V{};
  }
};

/// Counts the values that it changes. One at a time, as on a GPU, it writes only those.
template <class R>
struct Clamp : OverVector<R> {
  double low, high;
  Out<R> y;

  template <class V>
  KRYLITH_INLINE void operator()(auto at, const V& x, auto& changed) const {
    if constexpr (std::is_floating_point_v<V>) {
      if (!(x < low || x > high)) return;
    }
    const V raised = x < low ? -V{} + low : x;
    at.store(y, x > high ? -V{} + high : raised);
    changed[0] += x < low ? V{} + 1 : V{};
    changed[0] += x > high ? V{} + 1 : V{};
  }
};

template <class X, class Y>
struct SumProducts {
  using Value = Native<InDouble<X>>;
  template <class V>
  using Total = Sums<V, 1>;
  In<X> x;
  In<Y> y;
  bool conjugates_x;

  KRYLITH_INLINE auto load(auto at) const { return Several<decltype(at(x)), 2>{at(x), at(y)}; }
  KRYLITH_INLINE void operator()(auto /*at*/, const auto& loaded, auto& total) const {
    total[0] += (conjugates_x ? conjugate(loaded[0]) : loaded[0]) * loaded[1];
  }
};

/// The largest of each of N magnitudes, or NaN once it has met one.
template <class V, int N>
struct Maxima {
  V values[N];

  KRYLITH_INLINE void note(int k, const V& size) {
    values[k] = Choose<V>::if_equal(size, size, Choose<V>::if_less(values[k], size, size, values[k]), size);
  }
  KRYLITH_INLINE void operator+=(const Maxima& other) {
    for (int k = 0; k < N; ++k) note(k, other.values[k]);
  }
};

/// The type of a magnitude of V, which may be a SIMD pack.
template <class V>
using MagnitudeOf = decltype(squared_magnitude(std::declval<V>()));

template <class T>
struct LargestMagnitude : OverVector<T> {
  template <class V>
  using Total = Maxima<MagnitudeOf<V>, 1>;

  KRYLITH_INLINE void operator()(auto at, const auto& x, auto& total) const { total.note(0, at.abs(x)); }
};

/// The max-norm of x - y, and the larger of those of x and y.
template <class T>
struct LargestDifference {
  using Value = Native<InDouble<T>>;
  template <class V>
  using Total = Maxima<MagnitudeOf<V>, 2>;
  In<T> x, y;

  KRYLITH_INLINE auto load(auto at) const { return Several<decltype(at(x)), 2>{at(x), at(y)}; }
  KRYLITH_INLINE void operator()(auto at, const auto& loaded, auto& total) const {
    total.note(0, at.abs(loaded[0] - loaded[1]));
    total.note(1, larger(at.abs(loaded[0]), at.abs(loaded[1])));
  }
};

/// The first of the largest values. Between equal values the higher rank wins, and rank zero is no value.
template <class V>
struct Leader {
  V value, rank;

  KRYLITH_INLINE void operator+=(const Leader& other) {
    const V mine = Choose<V>::if_equal(rank, V{}, other.value, value);
    const V theirs = Choose<V>::if_equal(other.rank, V{}, mine, other.value);
    const V unless_beaten = Choose<V>::if_equal(mine, theirs, larger(rank, other.rank), rank);
    rank = Choose<V>::if_less(mine, theirs, other.rank, unless_beaten);
    value = Choose<V>::if_less(mine, theirs, theirs, mine);
  }
};

/// Finds the maximum of sign * x. Ranks fall with the position; a NaN is an infinity of a higher rank.
template <class R>
struct FindLeader : OverVector<R> {
  static constexpr double first_rank = 0x1p51;
  template <class V>
  using Total = Leader<V>;
  double sign;

  template <class V>
  KRYLITH_INLINE void operator()(auto at, const V& x, Leader<V>& leader) const {
    const V rank = first_rank - at.position();
    leader += {Choose<V>::if_equal(x, x, sign * x, V{} + HUGE_VAL),
               Choose<V>::if_equal(x, x, rank, rank + first_rank)};
  }
};

/// The sum of exp(x - max x), which cannot overflow.
template <class R>
struct SumExponentials : OverVector<R> {
  const Leader<double>* largest;

  KRYLITH_INLINE void operator()(auto at, const auto& x, auto& total) const {
    total[0] += at.exp(x - largest->value);
  }
};

/// The last pass of softmax or log-softmax.
template <class R>
struct Normalize {
  using Value = R;
  In<R> x;
  const Leader<double>* largest;
  const Sums<double, 1>* exponentials;
  bool logarithmic;
  Out<R> y;
  R shift = 0, correction = 0;

  KRYLITH_INLINE bool prepare(int /*group*/) {
    shift = largest->value;
    correction = logarithmic ? std::log((*exponentials)[0]) : 1 / (*exponentials)[0];
    return true;
  }
  KRYLITH_INLINE auto load(auto at) const { return at(x); }
  KRYLITH_INLINE void operator()(auto at, const auto& value) const {
    at.store(y, logarithmic ? value - shift - correction : at.exp(value - shift) * correction);
  }
};

template <class T>
using ReductionsOf = List<Fold<SumValues<T>>, Fold<SumMagnitudes<T>>, Fold<LargestMagnitude<T>>,
                          Fold<LargestDifference<T>>, Fold<SumProducts<T, T>>>;

template <class R>
using RealReductionsOf = List<Fold<SumSquares<R>>, Fold<CountNegative<R>>, Fold<Clamp<R>>,
                              Fold<FindLeader<R>>, Fold<SumExponentials<R>>, Each<Normalize<R>>>;

using MixedDots =
    List<Fold<SumProducts<float, double>>, Fold<SumProducts<std::complex<float>, std::complex<double>>>>;

}  // namespace krylith::kernels
