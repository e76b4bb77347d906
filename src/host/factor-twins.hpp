// The host's twins of substitution and elimination.
#if defined(KRYLITH_HOST_FACTOR) == defined(HWY_TARGET_TOGGLE)
#ifdef KRYLITH_HOST_FACTOR
#undef KRYLITH_HOST_FACTOR
#else
#define KRYLITH_HOST_FACTOR
#endif

#include <bit>

#include "krylith/kernels/factor.hpp"

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

/// Chains are too short and too far apart for the hardware to foresee. So each row fetches its counterpart in
/// the next chain, whose distance in rows and in entries work() is told.
HWY_INLINE void for_chains_ahead(const kernels::CsrPattern& a, const kernels::Stretch& stretch, Count first,
                                 Count end, auto work) {
  for (Count item = first; item < end; ++item) {
    Count rows = 64, entries = 256;
    if (stretch.chains && item + 1 < stretch.end &&
        stretch.chains[item + 1].first != stretch.chains[item].end) {
      const Index from = stretch.chains[item].first, to = stretch.chains[item + 1].first;
      rows = to - from, entries = a.offsets[to] - a.offsets[from];
    }
    stretch.chains ? work(stretch.chains[item].first, stretch.chains[item].end, rows, entries)
                   : work(item, item + 1, rows, entries);
  }
}

template <class V>
HWY_INLINE void prefetch_entries(const Index* columns, const V* values, Count e, Count end) {
  do {
    __builtin_prefetch(columns + e), __builtin_prefetch(values + e), __builtin_prefetch(values + e + 8);
  } while ((e += 16) < end);
}

template <class T>
HWY_INLINE void substitute(const kernels::Substitution<T> step, const kernels::Stretch& stretch, Count first,
                           Count end) {
  const kernels::CsrLayout<T>& a = step.rows;
  for_chains_ahead(a, stretch, first, end, [&](Count head, Count tail, Count rows, Count entries) HWY_ATTR {
    kernels::Native<T> value{};
    for (Count row = head, e = a.offsets[head]; row < tail; ++row) {
      const Count stop = a.offsets[row + 1], ahead = row + rows;
      prefetch_entries(a.columns.pointer, a.values.pointer, e + entries, stop + entries);
      if (row % 8 == 0) {
        __builtin_prefetch(static_cast<const char*>(a.offsets.pointer) + ahead * (a.offsets.wide ? 8 : 4));
        __builtin_prefetch(step.x + ahead, 1);
        __builtin_prefetch(step.b + (step.sources ? ahead : a.rows - ahead));
        if (step.sources) __builtin_prefetch(step.sources + ahead), __builtin_prefetch(step.factors + ahead);
      }
      // On a grid each row waits for the one before, which is quicker to reach in a register than in memory.
      const auto before = std::exchange(value, step.start(row));
      const bool follows = row > head && e < stop && a.columns[stop - 1] == row - 1;
      for (; e < stop - follows; ++e) value -= a.values[e] * step.x[a.columns[e]];
      if (follows) value -= a.values[e++] * before;
      step.x[row] = value;
    }
  });
}

/// Spreads each row over an array that is as long as the band, which needs no search.
template <class T>
HWY_INLINE void eliminate(const kernels::Elimination<T> rows, const kernels::Stretch& stretch, Count first,
                          Count end) {
  using V = kernels::Native<T>;
  constexpr Count widest = 1 << 18;
  static thread_local std::vector<V> spread;
  const Count size = std::bit_ceil<std::uint64_t>(rows.band), mask = size - 1;
  if (size <= widest && std::ssize(spread) < size) spread.resize(size);
  const auto entry = [mask, row = spread.data()](Index j) -> V& { return row[j & mask]; };
  kernels::RowTable table;
  const kernels::SerialTeam<kernels::RowTable> team{table};
  const kernels::CsrPattern& a = rows.a;
  for_chains_ahead(
      a, stretch, first, end, [&](Count head, Count tail, Count /*rows*/, Count entries) HWY_ATTR {
        for (Count i = head; i < tail; ++i) {
          const Count begin = a.offsets[i], last = a.offsets[i + 1];
          prefetch_entries(a.columns.pointer, rows.values.pointer, begin + entries, last + entries);
          if (size > widest) {
            rows(team, i);
            continue;
          }
          for (Count e = begin; e < last; ++e) entry(a.columns[e]) = rows.values[e];
          rows.on_row(team, i, kernels::NoWait(), entry);
          for (Count e = begin; e < last; ++e) rows.values[e] = entry(a.columns[e]);
        }
      });
}

template <class T>
HWY_INLINE void run_rows(const kernels::AtOnce<kernels::Substitution<T>>& kernel, Count begin, Count end) {
  substitute(kernel.step, kernel.stretch, kernel.stretch.first + begin, kernel.stretch.first + end);
}
template <class T>
HWY_INLINE void run_rows(const kernels::InTurn<kernels::Substitution<T>>& kernel, Count /*begin*/,
                         Count /*end*/) {
  substitute(kernel.step, kernel.stretch, kernel.stretch.first, kernel.stretch.end);
}
template <class T>
HWY_INLINE void run_rows(const kernels::EliminateAtOnce<T>& kernel, Count begin, Count end) {
  eliminate(kernel.eliminate, kernel.stretch, kernel.stretch.first + begin, kernel.stretch.first + end);
}
template <class T>
HWY_INLINE void run_rows(const kernels::EliminateInTurn<T>& kernel, Count /*begin*/, Count /*end*/) {
  eliminate(kernel.eliminate, kernel.stretch, kernel.stretch.first, kernel.stretch.end);
}

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
