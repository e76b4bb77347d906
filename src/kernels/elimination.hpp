// Gaussian elimination that keeps a pattern. It leaves L + D + U, such that (D + L) D^-1 (D + U) equals the
// matrix on that pattern. Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., Algorithm 10.4.
#pragma once

#include "krylith/kernels/triangular.hpp"

namespace krylith::kernels {

/// The positions of a row's columns, by their hash.
struct RowTable {
  static constexpr Index slots = 256, none = -2, several = -1;
  Index positions[slots];

  KRYLITH_INLINE Index& operator[](Index column) { return positions[column * 0x9e3779b1U >> 24]; }
};

struct NoWait {
  KRYLITH_INLINE void operator()(Index /*row*/) const {}
};

template <class T>
struct Elimination {
  using V = Native<T>;
  CsrPattern a;
  Count band;               ///< From the leftmost diagonal to the rightmost
  Out<T> values, inverses;  ///< The matrix at first; and D^-1
  /// The rows that are subtracted: the same arrays, or those of an earlier sweep.
  In<T> known_values, known_inverses;
  bool is_hermitian = false;  ///< Then L is copied from U, which halves the work.
  Real<T> shift = 0;          ///< Enlarges the diagonal by this share

  Out<Index> indefinite = {};  ///< If given, it is raised by a pivot that loses its sign

  /// await(k) returns once row k is finished.
  template <class Await = NoWait>
  KRYLITH_INLINE void operator()(auto team, Count i, Await await = {}) const {
    const Count begin = a.offsets[i], end = a.offsets[i + 1];
    RowTable& table = team.scratch;
    for (int slot = team.lane; slot < RowTable::slots; slot += team.size)
      table.positions[slot] = RowTable::none;
    team.sync();
    for (Count e = begin + team.lane; e < end; e += team.size) {
      Index& slot = table[a.columns[e]];
      if (team.replace_if(slot, RowTable::none, e - begin) != RowTable::none)
        team.set_bits(reinterpret_cast<std::uint32_t&>(slot), static_cast<std::uint32_t>(RowTable::several));
    }
    team.sync();
    V elsewhere{};
    on_row(team, i, await, [&](Index column) -> V& {
      const Index position = table[column];
      const Count at = position == RowTable::several ? a.find(i, column) : begin + position;
      return at >= begin && a.columns[at] == column ? values[at] : elsewhere;
    });
  }

  /// entry(j) is where the row keeps column j, or else a place that does not matter.
  KRYLITH_INLINE void on_row(auto team, Count i, auto await, auto entry) const {
    Count e = a.offsets[i];
    const Count end = a.offsets[i + 1];
    const V original = entry(i);
    team.sync();
    for (; e < end && a.columns[e] < i; ++e) {
      const Index k = a.columns[e], last_skipped = is_hermitian ? i - 1 : k;
      const Count first = a.offsets[k], stop = a.offsets[k + 1];
      const Count mirror = is_hermitian ? a.find(k, i) : -1;
      await(k);
      const V left = mirror < 0 ? entry(k) : conjugate(known_values[mirror]);
      const V multiplier = left * known_inverses[k];
      for (Count f = stop - 1 - team.lane; f >= first && a.columns[f] > last_skipped; f -= team.size)
        entry(a.columns[f]) -= multiplier * known_values[f];
      team.sync();
      if (is_hermitian && team.lane == 0) entry(k) = left;
    }
    const bool has_diagonal = e < end && a.columns[e] == i;
    if (team.lane == 0)
      inverses[i] = V(Real<T>{1}) / (has_diagonal ? pivot(i, entry(i), original) : pivot(i, {}, {}));
    team.sync();
  }

 private:
  /// What is left of a dependent row is rounding error. A pivot of ordinary size does not magnify that.
  KRYLITH_INLINE V pivot(Count i, V left, V original) const {
    constexpr Real<T> least = epsilon < T >> 1e-10 ? 1e-5 : 1e-10;
    left += original * shift;
    const bool is_lost = !(magnitude(left) > least * magnitude(original));
    if (!is_lost && !indefinite) return left;
    if (!is_lost && (real_part(left) > 0) == (real_part(original) > 0)) return real_part(left);
    if (indefinite && (!is_lost || !is_finite(left))) raise(*indefinite);
    if (!(original == V{})) return original;
    Real<T> largest = 0;
    for (Count e = a.offsets[i]; e < a.offsets[i + 1]; ++e) largest = larger(largest, magnitude(values[e]));
    return largest > 0 ? largest : 1;
  }
};

/// Rows that do not wait for each other, launched over them.
template <class T>
struct EliminateAtOnce {
  static constexpr int lanes = 32;
  using Scratch = RowTable;
  Elimination<T> eliminate;
  Stretch stretch;

  [[nodiscard]] Count task_size() const { return stretch.task_size(); }
  [[nodiscard]] static bool is_uneven() { return false; }
  KRYLITH_INLINE void operator()(auto team, Count k) const {
    stretch.for_rows_of(stretch.first + k, [&](Count row) { eliminate(team, row); });
  }
};

/// The rows of several levels, launched over one index.
template <class T>
struct EliminateInTurn {
  static constexpr int lanes = 32;
  using Scratch = RowTable;
  Elimination<T> eliminate;
  Stretch stretch;
  Out<Index> finished;  ///< A zero for each row, for a twin whose rows wait for each other

  KRYLITH_INLINE void operator()(auto team, Count /*only*/) const {
    for (Count k = stretch.first; k < stretch.end; ++k)
      stretch.for_rows_of(k, [&](Count row) { eliminate(team, row); });
  }
};

/// Sums a hash of each position, with opposite signs on the two sides. A symmetric pattern gives zero.
struct SketchMirror {
  using Sum = Count;
  CsrPattern a;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& sum) const {
    for (Count e = a.offsets[i], end = a.offsets[i + 1]; e < end; ++e) {
      const Index j = a.columns[e], row = i;
      sum += Count{(j < row) - (j > row)} * (hash(smaller(j, row) * 0x9e3779b1U + larger(j, row)) >> 4);
    }
  }
};

/// The entries of a matrix at which its factors, scaled to a unit diagonal, exceed a tolerance.
template <class T>
struct Significant {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  CsrLayout<T> a;
  In<T> factors, inverses;
  Real<T> tolerance;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    const Real<T> of_row = std::sqrt(magnitude(inverses[i]));
    for (Count e = a.offsets[i], end = a.offsets[i + 1]; e < end; ++e) {
      const Index j = a.columns[e];
      if (j == i || magnitude(factors[e]) * of_row * std::sqrt(magnitude(inverses[j])) > tolerance)
        visit(j, a.values[e]);
    }
  }
};

}  // namespace krylith::kernels
