// Which couplings matter. Each entry gets a byte: 0 if it is weak or diagonal, and else up to 255 for the
// strongest in its row.
#pragma once

#include "krylith/kernels/blocks.hpp"

namespace krylith::kernels {

struct StrengthGraph : CsrPattern {
  In<std::uint8_t> strength;

  /// Calls visit(j, entry) for each other node j that node i depends on strongly.
  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    KRYLITH_UNROLL(4)
    for (Count k = offsets[i], end = offsets[i + 1]; k < end; ++k) {
      if (strength[k] != 0) visit(columns[k], k);
    }
  }

  /// The largest of `start` and the keys of those nodes. It has no branch for a CPU to mispredict.
  KRYLITH_INLINE std::uint32_t largest_near(Count i, const std::uint32_t* keys, std::uint32_t start) const {
    KRYLITH_UNROLL(4)
    for (Count k = offsets[i], end = offsets[i + 1]; k < end; ++k) {
      start = larger(start, keys[columns[k]] & -static_cast<std::uint32_t>(strength[k] != 0));
    }
    return start;
  }
};

/// The weight of a coupling plus that of its mirror image.
KRYLITH_INLINE float both_ways(const CsrLayout<float>& weights, Index i, Index j, float weight) {
  const Count mirror = weights.find(j, i);
  return weight + (mirror < 0 ? 0 : weights.values[mirror]);
}

/// The Frobenius norm of each block of the scaled matrix.
template <class T>
struct MeasureBlocks {
  int lanes;
  BlocksLayout<T> a;
  In<T> scales;
  Out<float> sizes;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    const BlockRow<T> row = a.row(i);
    for (Index k = team.lane; k < row.length; k += team.size) {
      Real<T> squares = 0;
      for (int r = 0; r < a.height; ++r) {
        for (int c = 0; c < a.width; ++c) {
          squares += squared_magnitude(
              row(k, r, c) * (scales[i * a.height + r] * scales[Count{row.columns[k]} * a.width + c]));
        }
      }
      sizes[row.begin + k] = std::sqrt(squares);
    }
  }
};

template <class T>
struct FindStrength {
  /// A row whose other entries add up to less than this share of its diagonal is left to the smoother.
  static constexpr float dominant = 0.2;
  CsrLayout<T> a;
  In<T> left, right;  ///< Their product inverts the diagonal. Null if the values are scaled already.
  In<Index> fields;   ///< If given, only unknowns of one field couple
  float threshold;
  bool by_sign;  ///< Only real entries that are opposite in sign to the diagonal can be strong
  Out<std::uint8_t> strength;
  Out<Index> connected;

  KRYLITH_INLINE void operator()(Count i) const {
    const Count begin = a.offsets[i], end = a.offsets[i + 1];
    const Native<T> inverse = left ? left[i] * right[i] : Native<T>(Real<T>{1});
    const auto coupling = [&](Count k) {
      const Index j = a.columns[k];
      const Native<T> value = a.values[k] * inverse;
      const float size = is_complex<T> || !by_sign ? magnitude(value) : -real_part(value);
      return j == i || (fields && fields[j] != fields[i]) ? 0 : size;
    };
    float strongest = 0, total = 0;
    KRYLITH_UNROLL(4)
    for (Count k = begin; k < end; ++k)
      strongest = larger(strongest, coupling(k)), total += magnitude(coupling(k));
    const bool isolated = !(strongest > 0) || total < dominant;
    const float scale = isolated ? 0 : 253 / strongest, least = larger(253 * threshold, 1e-30F);
    KRYLITH_UNROLL(4)
    for (Count k = begin; k < end; ++k) {
      const float share = coupling(k) * scale;
      strength[k] = (share >= least) * (2 + static_cast<int>(smaller(larger(0.F, share), 253.F)));
    }
    connected[i] = !isolated;
  }
};

}  // namespace krylith::kernels
