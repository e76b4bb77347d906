// Sums over the rows or the columns of the element-wise product of two matrices. With ones or a repeated
// vector as the second, that covers row and column sums, products with a vector, and diagonals of products.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

KRYLITH_INLINE constexpr Count triangle(Count n) { return n * (n + 1) / 2; }

template <class V>
KRYLITH_INLINE V conjugate_if(bool condition, const V& v) {
  return condition ? conjugate(v) : v;
}

/// With as many partial sums as keep a CPU's SIMD units busy.
template <class Term>
KRYLITH_INLINE auto sum_terms(Count begin, Count end, Term term) {
  using V = decltype(term(begin));
  constexpr int ways = 128 / sizeof(V);
  V total{};
  if (end - begin >= ways) {
    V sums[ways] = {};
    for (; begin + ways <= end; begin += ways) {
      for (int k = 0; k < ways; ++k) sums[k] += term(begin + k);
    }
    for (int k = 0; k < ways / 2; ++k) sums[k] += sums[k + ways / 2];
    for (int k = 0; k < ways / 4; ++k) total += sums[k] + sums[k + ways / 4];
  }
  for (; begin < end; ++begin) total += term(begin);
  return total;
}

/// The terms a(l, k) b(l, k), where each line l of `a` is contiguous in memory.
template <class T>
struct Lines {
  using V = Native<T>;
  In<T> a;
  Count count, width;
  Count stride = 0;
  bool packed = false;  ///< The lines are rows of a packed triangle, from row `first_row` on
  Count first_row = 0;
  In<T> b = {};  ///< All ones, if null
  Count b_line_step = 0, b_step = 0;
  bool conjugates_a = false, conjugates_b = false;

  KRYLITH_INLINE const V* line(Count l) const { return a + (packed ? triangle(first_row + l) : l * stride); }
  KRYLITH_INLINE Count length(Count l) const { return packed ? smaller(width, first_row + l + 1) : width; }
  KRYLITH_INLINE V factor(Count l, Count k) const { return b ? b[l * b_line_step + k * b_step] : V(1); }
  KRYLITH_INLINE V product(V entry, V factor) const {
    return conjugate_if(conjugates_a, entry) * conjugate_if(conjugates_b, factor);
  }

  /// Calls use(step), with b_step as a constant where that lets a compiler vectorize terms(l, step).
  KRYLITH_INLINE void with_steps(auto use) const {
    if (b_step == 0) {
      use(std::integral_constant<Count, 0>());
    } else if (b_step == 1) {
      use(std::integral_constant<Count, 1>());
    } else {
      use(b_step);
    }
  }
  /// The function from k to the term (l, k).
  template <class Step>
  KRYLITH_INLINE auto terms(Count l, Step step) const {
    constexpr bool is_constant = std::is_same_v<Step, std::integral_constant<Count, 0>>;
    return [=, this, entries = line(l), first = factor(l, 0), factors = b ? b + l * b_line_step : nullptr](
               Count k) { return product(entries[k], is_constant ? first : factors[k * step]); };
  }
};

/// y = alpha sums + beta y. Each sum is cut into pieces of `piece` terms, and index p * outputs + i is
/// piece p of sum i. Where beta is zero, y is not read.
template <class T>
struct PiecewiseSums {
  using V = Native<T>;
  static constexpr bool vectorizes = true;
  Lines<T> lines;
  Count piece;
  V alpha, beta;
  Out<T> y;

  [[nodiscard]] bool is_uneven() const { return lines.packed && lines.first_row < lines.width; }
  KRYLITH_INLINE void store(Count index, V total) const {
    y[index] = beta == V{} ? alpha * total : alpha * total + beta * y[index];
  }
};

/// One sum for each line.
template <class T>
struct SumAlong : PiecewiseSums<T> {
  /// The neighbouring GPU threads that share a piece.
  static int lanes_for(const Lines<T>& lines) {
    const Count width = lines.width;
    // Strided factors share their cache lines with the neighbouring lines, so a block should take several.
    if (lines.b_step <= 1 && width >= (lines.count < 1024 ? 512 : 2048)) return 256;
    return width > 128 ? 32 : width > 16 ? 8 : width > 4 ? 2 : 1;
  }
  /// Whether a GPU turns square tiles, since the factors' memory runs across the lines.
  static bool goes_by_tiles(const Lines<T>& lines) {
    return lines.b_step > 1 && lines.b_line_step == 1 && smaller(lines.count, lines.width) >= 256;
  }
  /// The lines that a CPU thread takes together, so as to read strided factors in long runs.
  static Count group_for(const Lines<T>& lines) { return lines.b_step > 1 ? 1024 / sizeof(T) : 1; }
  [[nodiscard]] Count task_size() const {
    return larger(divide_up(16384, this->piece + 16), group_for(this->lines));
  }

  KRYLITH_INLINE void operator()(Count index) const {
    const Lines<T>& lines = this->lines;
    const Count p = index < lines.count ? 0 : index / lines.count, l = index - p * lines.count;
    const Count begin = p * this->piece, end = smaller(begin + this->piece, lines.length(l));
    lines.with_steps([&](auto step) { this->store(index, sum_terms(begin, end, lines.terms(l, step))); });
  }
};

/// One sum for each position in a line.
template <class T>
struct SumAcross : PiecewiseSums<T> {
  /// Whether a GPU thread keeps several sums, which share each line's factor.
  static bool goes_by_tiles(const Lines<T>& lines) {
    return !lines.packed && lines.b_step == 0 && smaller(lines.count, lines.width) >= 512;
  }
  /// The sums that a CPU thread keeps in its first cache.
  static constexpr Count strip = 32768 / sizeof(T);
  [[nodiscard]] Count task_size() const {
    return divide_up(this->lines.width, divide_up(this->lines.width, strip));
  }

  KRYLITH_INLINE void operator()(Count index) const {
    const Lines<T>& lines = this->lines;
    const Count k = index % lines.width, begin = index / lines.width * this->piece;
    Native<T> total{};
    for (Count l = begin; l < smaller(begin + this->piece, lines.count); ++l) {
      if (k < lines.length(l)) total += lines.product(lines.line(l)[k], lines.factor(l, k));
    }
    this->store(index, total);
  }
};

}  // namespace krylith::kernels
