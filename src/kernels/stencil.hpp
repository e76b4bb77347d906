// A private layout for matrices on a few diagonals. It keeps no column indices, only a bit for each
// entry that exists; and no values for a diagonal that is constant or mirrors another.
#pragma once

#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

template <class T>
struct StencilLayout {
  using Scalar = T;
  static constexpr int max_diagonals = 32;

  struct Diagonal {
    Out<T> values;  ///< Null if every entry equals `constant`
    Native<T> constant;
    Index offset;
    Index shift;  ///< Row i has values[i + shift]: `offset` for a mirrored diagonal, else 0
  };

  Index rows, cols;
  int count;
  Out<std::uint8_t> present;  ///< Bit d % 8 of present[d / 8 * rows + i]: row i has an entry on diagonal d
  Diagonal diagonals[max_diagonals];

  KRYLITH_INLINE bool has(Count i, int d) const { return present[d / 8 * Count{rows} + i] >> d % 8 & 1; }

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    for (int d = 0; d < count; ++d) {
      const Diagonal& diagonal = diagonals[d];
      if (has(i, d))
        visit(i + diagonal.offset, diagonal.values ? diagonal.values[i + diagonal.shift] : diagonal.constant);
    }
  }
};

template <class T>
struct FillStencil {
  CsrLayout<T> a;
  StencilLayout<T> stencil;

  KRYLITH_INLINE void operator()(Count i) const {
    Count k = a.offsets[i];
    const Count end = a.offsets[i + 1];
    std::uint32_t present = 0;
    for (int d = 0; d < stencil.count; ++d) {
      const bool found = k < end && a.columns[k] - i == stencil.diagonals[d].offset;
      stencil.diagonals[d].values[i] = found ? a.values[k++] : Native<T>{};
      present |= static_cast<std::uint32_t>(found) << d;
    }
    for (int d = 0; d < stencil.count; d += 8)
      stencil.present[d / 8 * Count{stencil.rows} + i] = present >> d;
  }
};

/// One bit a diagonal.
struct StencilTraits {
  std::uint32_t varies, unlike_mirror;

  KRYLITH_INLINE void operator+=(const StencilTraits& other) {
    varies |= other.varies;
    unlike_mirror |= other.unlike_mirror;
  }
};

/// Reads each diagonal's value in a row that has one.
template <class T>
struct SampleStencil {
  StencilLayout<T> stencil;
  Index rows[StencilLayout<T>::max_diagonals];
  Out<T> samples;

  KRYLITH_INLINE void operator()(Count d) const { samples[d] = stencil.diagonals[d].values[rows[d]]; }
};

template <class T>
struct ClassifyStencil {
  using Sum = StencilTraits;
  StencilLayout<T> stencil;
  In<T> samples;
  In<T> mirrors[StencilLayout<T>::max_diagonals];  ///< For a lower diagonal, the upper one opposite, if any
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& traits) const {
    const auto [varies, unlike_mirror] = traits;
    std::uint32_t present = 0, differs = 0, unlike = 0;
    for (int d = 0; d < stencil.count; d += 8)
      present |= std::uint32_t{stencil.present[d / 8 * Count{stencil.rows} + i]} << d;
    for (int d = 0; d < stencil.count; ++d) {
      if (((present & ~(varies & unlike_mirror)) >> d & 1) == 0) continue;
      const Native<T> value = stencil.diagonals[d].values[i];
      differs |= static_cast<std::uint32_t>(!(value == samples[d])) << d;
      unlike |=
          static_cast<std::uint32_t>(!mirrors[d] || !(value == mirrors[d][i + stencil.diagonals[d].offset]))
          << d;
    }
    traits += {differs, unlike};
  }
};

}  // namespace krylith::kernels
