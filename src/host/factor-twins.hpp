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
HWY_INLINE void for_rows_ahead(const kernels::CsrPattern& a, const kernels::Stretch& stretch, Count first,
                               Count end, auto work) {
  for (Count item = first; item < end; ++item) {
    Count rows = 64, entries = 256;
    if (stretch.chains && item + 1 < stretch.end &&
        stretch.chains[item + 1].first != stretch.chains[item].end) {
      const Index from = stretch.chains[item].first, to = stretch.chains[item + 1].first;
      rows = to - from, entries = a.offsets[to] - a.offsets[from];
    }
    stretch.for_rows_of(item, [&](Count row) HWY_ATTR { work(row, rows, entries); });
  }
}

template <class V>
HWY_INLINE void prefetch_row(const kernels::CsrPattern& a, const V* values, Count row, Count rows,
                             Count entries) {
  __builtin_prefetch(static_cast<const char*>(a.offsets.pointer) + (row + rows) * (a.offsets.wide ? 8 : 4));
  Count e = a.offsets[row] + entries;
  const Count end = a.offsets[row + 1] + entries;
  do {
    __builtin_prefetch(a.columns + e), __builtin_prefetch(values + e), __builtin_prefetch(values + e + 8);
  } while ((e += 16) < end);
}

template <class T>
HWY_INLINE void substitute(const kernels::Substitution<T> step, const kernels::Stretch& stretch, Count first,
                           Count end) {
  for_rows_ahead(step.rows, stretch, first, end, [&](Count row, Count rows, Count entries) HWY_ATTR {
    prefetch_row(step.rows, step.rows.values.pointer, row, rows, entries);
    const Count ahead = row + rows;
    __builtin_prefetch(step.x + ahead, 1);
    if (step.sources) {
      __builtin_prefetch(step.sources + ahead), __builtin_prefetch(step.factors + ahead),
          __builtin_prefetch(step.b + ahead);
    } else {
      __builtin_prefetch(step.b + step.rows.rows - ahead);
    }
    // The nearest column comes last, so the row before is only one multiplication away.
    auto value = step.start(row);
    step.rows.for_each(row, [&](Index j, auto entry) HWY_ATTR { value -= entry * step.x[j]; });
    step.x[row] = value;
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
  for_rows_ahead(a, stretch, first, end, [&](Count i, Count rows_ahead, Count entries_ahead) HWY_ATTR {
    prefetch_row(a, rows.values.pointer, i, rows_ahead, entries_ahead);
    if (size > widest) return rows(team, i);
    const Count begin = a.offsets[i], last = a.offsets[i + 1];
    for (Count e = begin; e < last; ++e) entry(a.columns[e]) = rows.values[e];
    rows.on_row(team, i, kernels::NoWait(), entry);
    for (Count e = begin; e < last; ++e) rows.values[e] = entry(a.columns[e]);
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
