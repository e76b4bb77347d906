// Sparse approximate inverses on a given pattern: each row is a small dense problem of its own.
#pragma once

#include "krylith/kernels/analysis.hpp"

namespace krylith::kernels {

/// The diagonal, and the largest of the other entries, up to `most` in all.
template <class T>
struct Strongest {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  CsrLayout<T> a;
  In<RowKind> kinds;  ///< If given, only the lower triangle counts, without the columns of fixed unknowns
  Index most;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    const auto size = [&](Index j, Native<T> value) {
      return j == i || (kinds && (j > i || kinds[j] == RowKind::fixed)) ? 0 : magnitude(value);
    };
    const auto above = [&](Real<T> bar) {
      Index count = 0;
      a.for_each(i, [&](Index j, Native<T> value) { count += size(j, value) > bar; });
      return count;
    };
    // All above `high` are taken, and of those above `low` as many as there is room for.
    Real<T> low = 0, high = 0;
    if (above(0) >= most) {
      a.for_each(i, [&](Index j, Native<T> value) { high = larger<Real<T>>(high, size(j, value)); });
      for (int halving = 0; halving < 12; ++halving) {
        const Real<T> middle = low / 2 + high / 2;
        (above(middle) >= most ? low : high) = middle;
      }
    }
    Index room = most - 1 - above(high);
    bool has_diagonal = false;
    a.for_each(i, [&](Index j, Native<T> value) {
      if (j >= i && !has_diagonal) visit(i, Native<T>{}), has_diagonal = true;
      if (size(j, value) > high || (size(j, value) > low && room-- > 0)) visit(j, Native<T>{});
    });
    if (!has_diagonal) visit(i, Native<T>{});
  }
};

/// With P the columns of row i, solves H(P, P) y = b(P, i) by Cholesky's method, and stores conj(y). With no
/// b, the right-hand side is the last unit vector, and y is scaled so that y^H H y = 1.
template <class T>
struct SolveOnRows {
  using V = Native<T>;
  static constexpr Count grain = 64;
  CsrLayout<T> h, b;
  Real<T> sign;  ///< Makes H positive
  CsrPattern pattern;
  Out<T> values;
  Index first;
  Out<T> work;  ///< A packed triangle for each row of the launch
  Count row_step, entry_step;

  KRYLITH_INLINE void operator()(Count r) const {
    const Count i = first + r, begin = pattern.offsets[i];
    const int m = pattern.offsets[i + 1] - begin;
    const Index* p = pattern.columns + begin;
    V* y = values + begin;
    // The diagonal holds the inverses. An unknown that adds nothing new gets zero, which leaves it out.
    const auto l = [&](int s, int t) -> V& {
      return work[r * row_step + (s * (s + 1) / 2 + t) * entry_step];
    };
    for (int s = 0; s < m; ++s) {
      Count e = h.offsets[p[s]];
      const Count end = h.offsets[p[s] + 1];
      for (int t = 0; t <= s; ++t) {
        while (e < end && h.columns[e] < p[t]) ++e;
        const V entry = e < end && h.columns[e] == p[t] ? h.values[e] * sign : V{};
        V rest = entry;
        for (int u = 0; u < t; ++u) rest -= l(s, u) * conjugate(l(t, u));
        l(s, t) = t < s ? rest * l(t, t) : V(inverse_root(rest, entry, s == m - 1 && !b.values));
      }
    }
    for (int s = 0; s < m; ++s) {
      y[s] = Real<T>(s == m - 1);
      if (!b.values) continue;
      const Count e = b.find(p[s], i);
      V rest = e < 0 ? V{} : b.values[e];
      for (int t = 0; t < s; ++t) rest -= l(s, t) * y[t];
      y[s] = rest * l(s, s);
    }
    for (int s = m - 1; s >= 0; --s) {
      const V known = y[s] * l(s, s);
      for (int t = 0; t < s; ++t) y[t] -= conjugate(l(s, t)) * known;
      y[s] = conjugate(known);
    }
  }

 private:
  KRYLITH_INLINE static Real<T> inverse_root(V pivot, V entry, bool is_needed) {
    if (real_part(pivot) > 100 * epsilon<T> * magnitude(entry)) return 1 / std::sqrt(real_part(pivot));
    return !is_needed ? 0 : magnitude(entry) > 0 ? 1 / std::sqrt(magnitude(entry)) : 1;
  }
};

}  // namespace krylith::kernels
