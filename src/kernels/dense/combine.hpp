// Copies, transposes, multiples and sums of dense matrices.
#pragma once

#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

/// Z = alpha X + beta Y, over all entries, where X may be conjugated and Y may be null. Z and Y are stored by
/// rows. Where X is not, the twins go by tiles. Traffic: each matrix once.
template <class T>
struct CombineDense {
  using V = Native<T>;
  static constexpr bool vectorizes = true;
  static constexpr Count grain = 8192;
  Count rows, cols;
  DenseLayout<T> x;
  bool conjugates;
  V alpha, beta;
  In<T> y;
  Count y_stride;
  Out<T> z;
  Count z_stride;

  /// Its tiles would be nearly empty, and the caches serve its few lines well enough.
  [[nodiscard]] bool is_thin() const { return smaller(rows, cols) < 8; }
  /// A copy stays exact, where a complex product would make NaN of an infinity.
  KRYLITH_INLINE V scaled(V x_entry) const {
    if (conjugates) x_entry = conjugate(x_entry);
    return is_complex<T> && alpha == V(1) ? x_entry : alpha * x_entry;
  }
  KRYLITH_INLINE V combined(Count i, Count j, V x_entry) const {
    return y ? scaled(x_entry) + beta * y[i * y_stride + j] : scaled(x_entry);
  }
  KRYLITH_INLINE void operator()(Count entry) const {
    const Count i = entry / cols, j = entry % cols;
    z[i * z_stride + j] = combined(i, j, x(i, j));
  }
};

}  // namespace krylith::kernels
