// Which couplings matter. Each entry gets a byte: 0 if it is weak, and else up to 255 for the strongest
// in its row. The diagonal gets 1.
#pragma once

#include "krylith/kernels/blocks.hpp"

namespace krylith::kernels {

struct StrengthGraph : CsrPattern {
  In<std::uint8_t> strength;

  /// Calls visit(j, entry) for each other node j that node i depends on strongly.
  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    KRYLITH_UNROLL(4)
    for (Count k = offsets[i], end = offsets[i + 1]; k < end; ++k) {
      if (strength[k] > 1) visit(columns[k], k);
    }
  }
};

template <class T>
struct FindStrength {
  /// A row whose other entries add up to less than this share of its diagonal is left to the smoother.
  static constexpr double dominant = 0.2;
  BlocksLayout<T> a;
  In<T> left, right;  ///< left[i] a_ij right[j] has a unit diagonal
  In<Index> fields;   ///< If given, only unknowns of one field couple
  Real<T> threshold;
  bool filtered;  ///< False makes weak couplings 1, which keeps them in products
  int mode;
  Out<std::uint8_t> strength;
  Out<Index> connected;

  KRYLITH_INLINE void operator()(Count i) const {
    const BlockRow<T> row = a.row(i);
    Real<T> strongest = 0, total = 0;
    for (Index k = 0; k < row.length; ++k) {
      const Real<T> size = coupling(row, i, k);
      strongest = larger(strongest, size), total += magnitude(size);
    }
    const bool isolated = !(strongest > 0) || total < dominant;
    const Real<T> scale = isolated ? 0 : 1 / strongest;
    for (Index k = 0; k < row.length; ++k) {
      const Real<T> share = coupling(row, i, k) * scale;
      const bool strong = share > 0 && share >= threshold;
      strength[row.begin + k] =
          strong ? 2 + static_cast<int>(smaller<Real<T>>(share, 1) * 253) : row.columns[k] == i || !filtered;
    }
    connected[i] = !isolated;
  }

 private:
  /// Relative to the diagonal. Of real scalars, only those opposite in sign to it are positive.
  KRYLITH_INLINE Real<T> coupling(const BlockRow<T>& row, Count i, Index k) const {
    const Count j = row.columns[k];
    if (j == i || (fields && fields[j] != fields[i])) return 0;
    const int size = a.height;
    if (size == 1) {
      const Native<T> value = row.values[k] * left[i] * right[mode ? j : i];
      return is_complex<T> || !filtered ? magnitude(value) : -real_part(value);
    }
    Real<T> squares = 0;
    for (int r = 0; r < size; ++r) {
      for (int c = 0; c < size; ++c)
        squares += squared_magnitude(row(k, r, c) * (right[i * size + r] * right[j * size + c]));
    }
    return std::sqrt(squares);
  }
};

}  // namespace krylith::kernels
