// Recurrences over the rows of a sparse lower triangle. A step gives x[k] from the x of its row's columns.
#pragma once

#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

/// x[k] = start(k) - row k times x
template <class T>
struct Substitution {
  using Value = Native<T>;
  using Total = Native<T>;
  CsrLayout<T> rows;
  In<Index> sources;  ///< If null, b is read backwards and there are no factors
  In<T> factors, b;
  Real<T> scale;
  Out<T> x;

  KRYLITH_INLINE Count end(Count k) const { return rows.offsets[k + 1]; }
  KRYLITH_INLINE Value start(Count k) const {
    return sources ? factors[k] * b[sources[k]] * scale : b[rows.rows - 1 - k];
  }
  KRYLITH_INLINE Value coefficient(Count e) const { return rows.values[e]; }
  KRYLITH_INLINE static Total term(Value coefficient, Value known) { return coefficient * known; }
  KRYLITH_INLINE static Value settle(Value start, Total total) { return start - total; }
};

/// A row's level is one more than the highest among its columns left of the diagonal, so the rows of one
/// level do not depend on each other. Anderson and Saad, Int. J. High Speed Comput. 1 (1989).
struct Levelling {
  using Value = Index;
  using Total = Largest<Index>;
  CsrPattern rows;
  Out<Index> x;

  KRYLITH_INLINE Count end(Count k) const {
    Count e = rows.offsets[k];
    for (const Count last = rows.offsets[k + 1]; e < last && rows.columns[e] < k;) ++e;
    return e;
  }
  KRYLITH_INLINE static Value start(Count /*k*/) { return 0; }
  KRYLITH_INLINE static Value coefficient(Count /*e*/) { return 1; }
  KRYLITH_INLINE static Total term(Value coefficient, Value known) { return {coefficient + known}; }
  KRYLITH_INLINE static Value settle(Value /*start*/, Total total) { return total.value; }
};

template <class Step>
KRYLITH_INLINE void take_step(const Step& step, Count k) {
  typename Step::Total total{};
  KRYLITH_UNROLL(4)
  for (Count e = step.rows.offsets[k], end = step.end(k); e < end; ++e)
    total += step.term(step.coefficient(e), step.x[step.rows.columns[e]]);
  step.x[k] = step.settle(step.start(k), total);
}

/// Consecutive rows, which one thread takes in order.
struct Chain {
  Index first, end;
};

/// Consecutive items that make up some levels. An item is a row or, on the host, may be a chain.
struct Stretch {
  Index first, end, levels;
  float mean_entries;  ///< Of an item
  In<Chain> chains = {};

  KRYLITH_INLINE void for_rows_of(Count item, auto work) const {
    if (!chains) return work(item);
    for (Count row = chains[item].first, last = chains[item].end; row < last; ++row) work(row);
  }
  /// The items that repay a task on the host.
  [[nodiscard]] Count task_size() const { return 1 + static_cast<Count>(1024 / (mean_entries + 1)); }
};

/// The rows of one level, launched over them.
template <class Step>
struct AtOnce {
  Step step;
  Stretch stretch;

  [[nodiscard]] Count task_size() const { return stretch.task_size(); }
  KRYLITH_INLINE void operator()(Count k) const {
    stretch.for_rows_of(stretch.first + k, [&](Count row) { take_step(step, row); });
  }
};

/// The rows of several levels, launched over one index. A GPU's twin starts many, and lets each wait for what
/// it needs.
template <class Step>
struct InTurn {
  Step step;
  Stretch stretch;

  KRYLITH_INLINE void operator()(Count /*only*/) const {
    for (Count k = stretch.first; k < stretch.end; ++k)
      stretch.for_rows_of(k, [&](Count row) { take_step(step, row); });
  }
};

/// Counts the levels, and the entries right of the diagonal that do not lead to a later one.
struct CheckLevels {
  struct Sum {
    Count levels, faults;
    KRYLITH_INLINE void operator+=(const Sum& other) {
      levels = larger(levels, other.levels), faults += other.faults;
    }
  };
  CsrPattern a;
  In<Index> levels;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& sum) const {
    Count faults = 0;
    for (Count e = a.offsets[i + 1] - 1, begin = a.offsets[i]; e >= begin && a.columns[e] > i; --e)
      faults += levels[a.columns[e]] <= levels[i];
    sum += {levels[i] + 1, faults};
  }
};

enum class Side {
  lower,
  upper,
  reversed_upper,  ///< With the rows and columns numbered from the end, which makes it a lower triangle
};

/// The entries on one side of the diagonal, each times its row's factor.
template <class T>
struct ScaledTriangle {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  CsrLayout<T> a;
  In<T> factors;
  Side side;

  KRYLITH_INLINE void for_each(Count k, auto visit) const {
    const Count last = a.rows - 1, i = side == Side::reversed_upper ? last - k : k;
    const Count begin = a.offsets[i], end = a.offsets[i + 1];
    const Native<T> factor = factors[i];
    if (side == Side::reversed_upper) {
      for (Count e = end - 1; e >= begin && a.columns[e] > i; --e)
        visit(last - a.columns[e], a.values[e] * factor);
    } else {
      for (Count e = begin; e < end; ++e)
        if (side == Side::lower ? a.columns[e] < i : a.columns[e] > i)
          visit(a.columns[e], a.values[e] * factor);
    }
  }
};

/// Where the k-th row of `order` finds its right-hand side, and where each unknown finds its value.
struct PlaceEnds {
  In<Index> order, rows, columns;  ///< Null rows or columns are in their own order
  Index reversed_from;             ///< The last row, or else -1
  Out<Index> sources, places;

  KRYLITH_INLINE void operator()(Count k) const {
    const Index i = order[k];
    sources[k] = rows ? rows[i] : i;
    places[columns ? columns[i] : i] = reversed_from < 0 ? k : reversed_from - k;
  }
};

}  // namespace krylith::kernels
