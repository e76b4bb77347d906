// What happens to each entry of a product while it is still in a register.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

/// y = alpha (A x) + beta b + gamma c, and dots = {(dot_with, y), (y, y)}. A null term is left out.
/// Any of the vectors may be y.
template <class T>
struct Epilogue {
  using Scalar = T;
  using Sum = Sums<Native<T>, 2>;

  Out<T> y;
  Native<T> alpha = Real<T>{1};
  In<T> b = {};
  Native<T> beta = Real<T>{1};
  In<T> c = {};
  Native<T> gamma = Real<T>{1};
  In<T> dot_with = {};
  Out<T> dots = {};

  /// What is read from memory. Fetching it before the product hides the wait.
  template <class V>
  struct Terms {
    V b, c, dot_with;
  };

  KRYLITH_INLINE auto fetch(auto at) const {
    using V = decltype(at(y));
    return Terms<V>{b ? at(b) : V{}, c ? at(c) : V{}, dots ? at(dot_with) : V{}};
  }

  template <class V>
  KRYLITH_INLINE void operator()(auto at, const Terms<V>& terms, const V& product, Sums<V, 2>& sum) const {
    V value = alpha * product;
    if (b) value += beta * terms.b;
    if (c) value += gamma * terms.c;
    if (dots) {
      sum[0] += conjugate(terms.dot_with) * value;
      sum[1] += squared_magnitude(value);
    }
    at.store(y, value);
  }

  template <class V>
  KRYLITH_INLINE void operator()(auto at, const V& product, Sums<V, 2>& sum) const {
    (*this)(at, fetch(at), product, sum);
  }

  KRYLITH_INLINE void finish(const Sum& sum) const { dots[0] = sum[0], dots[1] = sum[1]; }

  /// The same, with rows counted from `first`.
  [[nodiscard]] Epilogue from(Count first) const {
    Epilogue shifted = *this;
    shifted.y.pointer += first;
    for (In<T>* vector : {&shifted.b, &shifted.c, &shifted.dot_with}) {
      if (*vector) vector->pointer += first;
    }
    return shifted;
  }
};

}  // namespace krylith::kernels
