// The arrays behind kernels/blocks.hpp. The pattern counts blocks, and its rows are sorted.
#pragma once

#include "krylith/base/storage/checked_csr.hpp"
#include "krylith/kernels/blocks.hpp"

namespace krylith {

template <class T>
struct Blocks : Pattern {
  /// With values that are not initialised.
  Blocks(const Pattern& pattern, int height, int width)
      : Pattern(pattern), height(height), width(width), values(entries() * height * width, backend()) {}

  /// Sorted CSR, given a.blocks(size). Shares its values if every block is full, and else pads a copy.
  Blocks(const CheckedCsr<T>& a, const Pattern& pattern, int size)
      : Pattern(pattern), height(size), width(size), values(a.values) {
    if (entries() * size * size == a.entries()) return;
    values = zeros<T>(entries() * size * size, backend());
    backend()->run(a.rows, kernels::ScatterToBlocks<T>{a.layout(), layout()});
  }

  int height, width;
  Array<T> values;

  [[nodiscard]] kernels::BlocksLayout<T> layout() const { return {view(), height, width, values}; }
};

}  // namespace krylith
