// Element-wise work, written so that a launcher can run it on several elements at once. An operation has
//
//   `Value`                     the type that it computes in
//   load(at)                    everything that it reads, through at(v)
//   operator()(at, loaded)      the rest, which writes through at.store(v, value)
//
// A GPU starts several loads before it uses any, and the host passes SIMD packs unless the operation says
// `one_at_a_time`. A reduction also has `Total<V>`, made of nothing but Vs, as a last argument.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

template <class R>
KRYLITH_INLINE Complex<R> from_polar(R size, R angle) {
  // An infinite size must not make a NaN of the zero that a real number has as its imaginary part.
  return {size * std::cos(angle), angle == 0 ? angle : size * std::sin(angle)};
}

/// For a choice that feeds another. The host has its own form for packs, where GCC would take the lanes
/// of nested conditional operators one at a time.
template <class V>
struct Choose {
  KRYLITH_INLINE static V if_less(const V& a, const V& b, const V& then, const V& otherwise) {
    return a < b ? then : otherwise;
  }
  KRYLITH_INLINE static V if_equal(const V& a, const V& b, const V& then, const V& otherwise) {
    return a == b ? then : otherwise;
  }
};

/// One element of each vector, as a V.
template <class V>
struct ElementAs {
  Count index;

  KRYLITH_INLINE V operator()(const auto& v) const { return V(v[index]); }
  /// Leaves the conversion for later, since a GPU thread would wait for the load to make it.
  KRYLITH_INLINE auto unconverted(const auto& v) const { return v[index]; }
  template <class T>
  KRYLITH_INLINE void store(const Out<T>& v, const V& value) const {
    v[index] = Native<T>(value);
  }
  KRYLITH_INLINE V position() const { return V(index); }
  /// For values that depend on nothing but their position.
  KRYLITH_INLINE V generate(const auto& source) const { return source.value_at(index); }

  static constexpr bool is_real = std::is_floating_point_v<V>;
  KRYLITH_INLINE static auto abs(const V& v) { return magnitude(v); }
  KRYLITH_INLINE static V exp(const V& v) {
    if constexpr (is_real) {
      return std::exp(v);
    } else {
      return from_polar(std::exp(v.re), v.im);
    }
  }
  KRYLITH_INLINE static V log(const V& v) {
    if constexpr (is_real) {
      return std::log(v);
    } else {
      return {std::log(magnitude(v)), std::atan2(v.im, v.re)};
    }
  }
  KRYLITH_INLINE static V sqrt(const V& v) { return std::sqrt(v); }
};

/// The kernel that runs an operation on each element.
template <class Operation>
struct Each : Operation {
  /// The output is large, aligned to 64 bytes and not read, so a CPU need not fetch it into its caches.
  bool bypasses_caches = false;

  KRYLITH_INLINE void operator()(Count i) const {
    const ElementAs<typename Operation::Value> at{i};
    operation()(at, this->load(at));
  }
  KRYLITH_INLINE const Operation& operation() const { return *this; }
};

/// The same for a reduction.
template <class Operation>
struct Fold : Operation {
  using Sum = typename Operation::template Total<typename Operation::Value>;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& sum) const {
    const ElementAs<typename Operation::Value> at{i};
    operation()(at, this->load(at), sum);
  }
  KRYLITH_INLINE const Operation& operation() const { return *this; }
};

/// What an operation loads from several vectors.
template <class V, int N>
using Several = Sums<V, N>;

}  // namespace krylith::kernels
