// Operations that write a vector element by element. The output may be any of the inputs.
// Sums start from a negative zero, which changes nothing that is added to it, not even the sign of a zero.
#pragma once

#include "krylith/kernels/vectors/stream.hpp"

namespace krylith::kernels {

inline constexpr int max_terms = 4;

template <class T>
struct SetTo {
  using Value = Native<T>;
  Value value;
  Out<T> y;

  KRYLITH_INLINE auto load(auto at) const { return -decltype(at(y)){}; }
  KRYLITH_INLINE void operator()(auto at, const auto& zero) const { at.store(y, zero + value); }
};

template <class From, class To>
struct CopyValues {
  using Value = Native<std::conditional_t<(sizeof(From) > sizeof(To)), From, To>>;
  static constexpr int batch = 32 / sizeof(From);
  /// Narrowing follows a search for overflows, which leaves the end of x in a GPU's cache.
  static constexpr bool backwards = sizeof(From) > sizeof(To);
  In<From> x;
  Out<To> y;

  KRYLITH_INLINE auto load(auto at) const { return at(x); }
  KRYLITH_INLINE void operator()(auto at, const auto& value) const { at.store(y, value); }
};

/// y = constant + the sum of factors[k] x[k]
template <class T, int Terms>
struct AddTerms {
  using Value = Native<T>;
  Out<T> y;
  Value constant = -Value{};
  Value factors[Terms];
  In<T> x[Terms];

  KRYLITH_INLINE auto load(auto at) const {
    Several<decltype(at(y)), Terms> loaded;
    for (int k = 0; k < Terms; ++k) loaded[k] = at(x[k]);
    return loaded;
  }
  KRYLITH_INLINE void operator()(auto at, const auto& loaded) const {
    auto total = factors[0] * loaded[0] + constant;
    for (int k = 1; k < Terms; ++k) total += factors[k] * loaded[k];
    at.store(y, total);
  }
};

/// The same in double precision, for terms of either precision. Term k is whichever array is not null.
template <class T>
struct AddMixedTerms {
  using Value = Native<InDouble<T>>;
  Out<T> y;
  Value factors[max_terms];
  In<InSingle<T>> singles[max_terms];
  In<InDouble<T>> doubles[max_terms];

  KRYLITH_INLINE auto load(auto at) const {
    struct {
      decltype(at.unconverted(singles[0])) narrow[max_terms];
      decltype(at(y)) wide[max_terms];
    } loaded{};
    for (int k = 0; k < max_terms; ++k) {
      if (singles[k]) loaded.narrow[k] = at.unconverted(singles[k]);
      if (doubles[k]) loaded.wide[k] = at(doubles[k]);
    }
    return loaded;
  }
  KRYLITH_INLINE void operator()(auto at, const auto& loaded) const {
    using V = decltype(at(y));
    V total = -V{};
    for (int k = 0; k < max_terms; ++k) {
      if (singles[k]) total += factors[k] * V(loaded.narrow[k]);
      if (doubles[k]) total += factors[k] * loaded.wide[k];
    }
    at.store(y, total);
  }
};

/// z = a x y + b z. Where b is zero, z is not read.
template <class T>
struct MultiplyElements {
  using Value = Native<T>;
  Value a;
  In<T> x, y;
  Value b;
  Out<T> z;

  KRYLITH_INLINE auto load(auto at) const {
    using V = decltype(at(z));
    return Several<V, 3>{at(x), at(y), b == Value{} ? -V{} : at(z)};
  }
  KRYLITH_INLINE void operator()(auto at, const auto& loaded) const {
    at.store(z, a * (loaded[0] * loaded[1]) + b * loaded[2]);
  }
};

/// z = x / y, with `scalar` in place of a null one.
template <class T>
struct DivideElements {
  using Value = Native<T>;
  In<T> x, y;
  Value scalar;
  Out<T> z;

  KRYLITH_INLINE auto load(auto at) const {
    using V = decltype(at(z));
    const V constant = -V{} + scalar;
    return Several<V, 2>{x ? at(x) : constant, y ? at(y) : constant};
  }
  KRYLITH_INLINE void operator()(auto at, const auto& loaded) const { at.store(z, loaded[0] / loaded[1]); }
};

/// y = function(at, x)
template <class T, class Function>
struct Apply : Function {
  using Value = Native<T>;
  In<T> x;
  Out<T> y;

  KRYLITH_INLINE auto load(auto at) const { return at(x); }
  KRYLITH_INLINE void operator()(auto at, const auto& value) const { at.store(y, this->function(at, value)); }
};

struct ExpOf {
  KRYLITH_INLINE static auto function(auto at, const auto& x) { return at.exp(x); }
};

struct LogOf {
  KRYLITH_INLINE static auto function(auto at, const auto& x) { return at.log(x); }
};

struct RootOf {
  KRYLITH_INLINE static auto function(auto at, const auto& x) { return at.sqrt(x); }
};

template <class R>
struct PowerOf {
  static constexpr bool one_at_a_time = true;
  static constexpr int batch = 1;  // More copies of pow() would only take longer to compile.
  R exponent;

  KRYLITH_INLINE R function(auto /*at*/, R x) const { return std::pow(x, exponent); }
  KRYLITH_INLINE Complex<R> function(auto /*at*/, Complex<R> z) const {
    return from_polar(std::pow(magnitude(z), exponent), exponent * std::atan2(z.im, z.re));
  }
};

/// A target that is NaN stands for every NaN.
template <class T>
struct Replacing {
  Native<T> target, replacement;

  template <class V>
  KRYLITH_INLINE V function(auto /*at*/, const V& x) const {
    const V changed = -V{} + replacement;
    // NOLINTBEGIN(misc-redundant-expression): only a NaN differs from itself
    if (target == target) return x == target ? changed : x;
    return x == x ? x : changed;
    // NOLINTEND(misc-redundant-expression)
  }
};

/// Seeded values that depend on nothing but their position.
template <class R, bool Normal>
struct Draw {
  using Value = R;
  static constexpr int batch = Normal ? 1 : 32 / sizeof(R);
  std::uint64_t key;
  double shift, scale;  ///< A value is shift + scale * variate
  R most;  ///< Of a uniform value, which rounding could otherwise carry to the end of its interval
  Out<R> y;

  /// The finaliser of SplitMix64. Steele, Lea and Flood, "Fast splittable pseudorandom number generators".
  KRYLITH_INLINE static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
    return z ^ (z >> 31);
  }
  /// In [0, 1).
  KRYLITH_INLINE double uniform(std::uint64_t counter) const {
    return static_cast<Count>(mix(key + counter * 0x9E3779B97F4A7C15ULL) >> 11) * 0x1p-53;
  }

  KRYLITH_INLINE R value_at(Count i) const {
    double variate = uniform(i);
    if constexpr (Normal) {  // Box and Muller's method
      constexpr double turn = 6.283185307179586;
      variate = std::sqrt(-2 * std::log(1 - uniform(2 * i))) * std::cos(turn * uniform(2 * i + 1));
    }
    // The fused form rounds alike everywhere; a product and a sum would be fused by some compilers only.
    const auto value = static_cast<R>(std::fma(variate, scale, shift));
    return Normal ? value : smaller(value, most);
  }
  KRYLITH_INLINE int load(auto /*at*/) const { return 0; }
  KRYLITH_INLINE void operator()(auto at, int /*nothing*/) const { at.store(y, at.generate(*this)); }
};

template <class T>
using UpdatesOf = List<Each<SetTo<T>>, Each<CopyValues<T, T>>, Each<AddTerms<T, 1>>, Each<AddTerms<T, 2>>,
                       Each<AddTerms<T, 3>>, Each<AddTerms<T, 4>>, Each<AddMixedTerms<T>>,
                       Each<MultiplyElements<T>>, Each<DivideElements<T>>, Each<Apply<T, ExpOf>>,
                       Each<Apply<T, LogOf>>, Each<Apply<T, PowerOf<Real<T>>>>, Each<Apply<T, Replacing<T>>>>;

template <class R>
using RealUpdatesOf = List<Each<Apply<R, RootOf>>, Each<Draw<R, false>>, Each<Draw<R, true>>>;

}  // namespace krylith::kernels
