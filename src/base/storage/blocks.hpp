// The arrays behind kernels/blocks.hpp, and their algebra. The pattern counts blocks, and its rows are
// sorted.
#pragma once

#include "krylith/base/storage/checked_csr.hpp"
#include "krylith/kernels/blocks.hpp"

namespace krylith {

/// A byte for each entry of a pattern. Empty keeps every entry.
using Mask = Array<std::uint8_t>;

/// The pattern of a b, without the entries of a that the mask leaves out.
Pattern product_pattern(const Pattern& a, const Pattern& b, const Mask& mask = {});
/// Its entries, judging by a sample of rows.
double estimate_product_entries(const Pattern& a, const Pattern& b);

struct TransposedPattern : Pattern {
  explicit TransposedPattern(const Pattern& a);

  Array<std::uint64_t> sources;  ///< The EntryKey of each entry in `a`

 private:
  explicit TransposedPattern(const std::pair<Pattern, Array<std::uint64_t>>& parts)
      : Pattern(parts.first), sources(parts.second) {}
};

/// The scalar pattern of blocks of this shape.
Pattern expand_blocks(const Pattern& blocks, int height, int width);

bool same_pattern(const Pattern& a, const Pattern& b);

template <class T>
struct Blocks : Pattern {
  /// With values that are not initialised.
  Blocks(const Pattern& pattern, int height, int width)
      : Blocks(pattern, height, width, {pattern.entries() * height * width, pattern.backend()}) {}
  Blocks(const Pattern& pattern, int height, int width, Array<T> values)
      : Pattern(pattern), height(height), width(width), values(std::move(values)) {}
  /// Sorted CSR, as blocks of 1 x 1.
  explicit Blocks(const CheckedCsr<T>& a) : Blocks(a, 1, 1, a.values) {}
  /// Sorted CSR, given a.blocks(size). Shares its values if every block is full, and else pads a copy.
  Blocks(const CheckedCsr<T>& a, const Pattern& pattern, int size);

  int height, width;
  Array<T> values;

  [[nodiscard]] kernels::BlocksLayout<T> layout() const { return {view(), height, width, values}; }
  /// Shares the values.
  [[nodiscard]] CheckedCsr<T> to_csr() const { return {expand_blocks(*this, height, width), values}; }

  /// This times b, given their product_pattern.
  [[nodiscard]] Blocks times(const Blocks& b, const Pattern& product, const Mask& mask = {}) const;
  [[nodiscard]] Blocks times(const Blocks& b, const Mask& mask = {}) const {
    return times(b, product_pattern(*this, b, mask), mask);
  }
  [[nodiscard]] Blocks transposed(const TransposedPattern& transpose, bool conjugate) const;
};

}  // namespace krylith
