// A constant stencil on a grid, in the layout of kernels/stencil.hpp.
#pragma once

#include "krylith/kernels/stencil.hpp"

namespace krylith::kernels {

/// Says for each point which of its neighbours lie inside the grid.
struct MarkGridNeighbours {
  Index size[3];
  int count;
  Index steps[StencilLayout<float>::max_diagonals][3];
  Out<std::uint8_t> present;

  KRYLITH_INLINE void operator()(Count i) const {
    const Index line = static_cast<Index>(i) / size[0];
    const Count at[3] = {i - line * size[0], line % size[1], line / size[1]};
    std::uint32_t bits = 0;
    for (int d = 0; d < count; ++d) {
      bool inside = true;
      for (int axis = 0; axis < 3; ++axis)
        inside &=
            static_cast<std::uint64_t>(at[axis] + steps[d][axis]) < static_cast<std::uint64_t>(size[axis]);
      bits |= static_cast<std::uint32_t>(inside) << d;
    }
    for (int d = 0; d < count; d += 8) present[Count{d} / 8 * size[0] * size[1] * size[2] + i] = bits >> d;
  }
};

template <class T>
struct StencilEntries : StencilLayout<T> {
  static constexpr bool padded_with_zeros = false;
};

}  // namespace krylith::kernels
