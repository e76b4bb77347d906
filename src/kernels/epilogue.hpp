// What happens to each entry of a product while it is still in a register.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

/// y = alpha (A x) + beta b, and dots = {(dot_with, y), (y, y)}. A null term is left out; b may be y.
template <class T>
struct Epilogue {
  using Sum = Sums<Native<T>, 2>;

  Out<T> y;
  Native<T> alpha = Real<T>{1};
  In<T> b = {};
  Native<T> beta = Real<T>{1};
  In<T> dot_with = {};
  Out<T> dots = {};

  template <class V>
  KRYLITH_INLINE void operator()(auto at, const V& product, Sums<V, 2>& sum) const {
    V value = alpha * product;
    if (b) value += beta * at(b);
    if (dots) {
      sum[0] += conjugate(at(dot_with)) * value;
      sum[1] += squared_magnitude(value);
    }
    at.store(y, value);
  }

  /// The same, with rows counted from `first`.
  [[nodiscard]] Epilogue from(Count first) const {
    Epilogue shifted = *this;
    shifted.y.pointer += first;
    if (b) shifted.b.pointer += first;
    if (dots) shifted.dot_with.pointer += first;
    return shifted;
  }

  KRYLITH_INLINE void finish(const Sum& sum) const { dots[0] = sum[0], dots[1] = sum[1]; }
};

}  // namespace krylith::kernels
