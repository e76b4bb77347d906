// The public formats as kernels see them. for_each(i, visit) calls visit(column, value) along row i, which
// is all that a plain product or a conversion to CSR needs. A layout that is `padded_with_zeros` cannot
// tell a stored zero from padding.
#pragma once

#include "krylith/kernels/pattern.hpp"

namespace krylith::kernels {

template <class T>
struct CsrLayout : CsrPattern {
  using Scalar = T;
  In<T> values;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    for (Count k = offsets[i], end = offsets[i + 1]; k < end; ++k) visit(columns[k], values[k]);
  }
};

template <class T>
struct DenseLayout {
  using Scalar = T;
  static constexpr bool padded_with_zeros = true;
  Index cols;
  In<T> values;
  Count row_stride = cols, column_stride = 1;  ///< One of them is 1

  KRYLITH_INLINE Native<T> operator()(Count i, Count j) const {
    return values[i * row_stride + j * column_stride];
  }
  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    for (Index j = 0; j < cols; ++j) visit(j, (*this)(i, j));
  }
};

template <class T>
struct EllLayout {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  Count rows;
  Index width;
  In<Index> columns;
  In<T> values;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    KRYLITH_UNROLL(4)
    for (Index slot = 0; slot < width; ++slot) {
      const Index column = load_once(columns + slot * rows + i);
      const Native<T> value = load_once(values + slot * rows + i);
      if (column >= 0) visit(column, value);
    }
  }
};

template <class T>
struct HybLayout {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  EllLayout<T> head;
  CsrLayout<T> tail;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    head.for_each(i, visit);
    tail.for_each(i, visit);
  }
};

/// Sorted rows stay sorted.
template <class T>
struct McsrLayout {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  Index cols;
  In<T> diagonal;
  CsrLayout<T> others;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    bool pending = i < cols && !(diagonal[i] == Native<T>{});
    others.for_each(i, [&](Index column, Native<T> value) {
      if (pending && column > i) visit(i, diagonal[i]), pending = false;
      visit(column, value);
    });
    if (pending) visit(i, diagonal[i]);
  }
};

template <class T>
struct DiaLayout {
  using Scalar = T;
  static constexpr bool padded_with_zeros = true;
  Count rows;
  Index cols, diagonals;
  In<Index> offsets;
  In<T> values;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    KRYLITH_UNROLL(4)
    for (Index d = 0; d < diagonals; ++d) {
      const Count column = i + offsets[d];
      const Native<T> value = load_once(values + d * rows + i);
      if (column >= 0 && column < cols) visit(column, value);
    }
  }
};

template <class T>
struct BcsrLayout {
  using Scalar = T;
  static constexpr bool padded_with_zeros = true;
  Index cols;
  int size;
  Offsets offsets;
  In<Index> columns;
  In<T> values;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    const Index block_row = static_cast<Index>(i) / size, r = i - block_row * size;
    for (Count k = offsets[block_row], end = offsets[block_row + 1]; k < end; ++k) {
      const Index first = columns[k] * size;
      for (int c = 0; c < smaller(size, cols - first); ++c)
        visit(first + c, values[(k * size + r) * size + c]);
    }
  }
};

}  // namespace krylith::kernels
