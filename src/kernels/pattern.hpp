// Kernels that check, measure and rearrange the indices of a sparse matrix.
#pragma once

#include "krylith/kernels/row_fold.hpp"

namespace krylith::kernels {

struct CsrPattern {
  Index rows;
  Offsets offsets;
  In<Index> columns;

  /// Where a sorted row holds a column, or -1.
  KRYLITH_INLINE Count find(Count row, Count column) const {
    const Count end = offsets[row + 1];
    const Count k = first_not(offsets[row], end, [&](Count at) { return columns[at] < column; });
    return k < end && columns[k] == column ? k : -1;
  }
};

struct IndexSurvey {
  FirstFault out_of_range;
  Count falls, repeats;  ///< Indices below, and equal to, the one before

  KRYLITH_INLINE void operator+=(const IndexSurvey& other) {
    out_of_range += other.out_of_range;
    falls += other.falls;
    repeats += other.repeats;
  }
};

struct SurveyIndices {
  using Sum = IndexSurvey;
  In<Index> indices;
  Index lowest, end;
  Sum* result;

  KRYLITH_INLINE void operator()(Count k, Sum& survey) const {
    const Index index = indices[k], before = indices[larger<Count>(k - 1, 0)];
    if (index < lowest || index >= end) survey.out_of_range.note(k);
    survey.falls += index < before;
    survey.repeats += k > 0 && index == before;
  }
};

struct RowSurvey {
  FirstFault bad_offset;
  Count restarts;  ///< Rows whose first column does not exceed the entry before it
  Count longest;
  Count lower_bandwidth, upper_bandwidth;  ///< True of sorted rows only

  KRYLITH_INLINE void operator+=(const RowSurvey& other) {
    bad_offset += other.bad_offset;
    restarts += other.restarts;
    longest = larger(longest, other.longest);
    lower_bandwidth = larger(lower_bandwidth, other.lower_bandwidth);
    upper_bandwidth = larger(upper_bandwidth, other.upper_bandwidth);
  }
};

struct SurveyRows {
  using Sum = RowSurvey;
  CsrPattern a;
  Count entries;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& survey) const {
    const Count begin = a.offsets[i], end = a.offsets[i + 1];
    if (begin < 0 || end < begin || end > entries || (i == 0 && begin != 0) ||
        (i + 1 == a.rows && end != entries)) {
      survey.bad_offset.note(i);
    } else if (begin < end) {
      const bool restarts = begin > 0 && a.columns[begin] <= a.columns[begin - 1];
      survey += {{}, restarts, end - begin, i - a.columns[begin], a.columns[end - 1] - i};
    }
  }
};

struct FindSegments {
  SegmentedRows rows;
  Index row_count;
  Out<Segment> segments;

  KRYLITH_INLINE void operator()(Count s) const {
    const Count work = s * SegmentedRows::segment_work;
    const Count row = first_not(0, row_count, [&](Count i) { return rows.work_before(i) < work; });
    segments[s] = {rows.offsets[row], row};
  }
};

/// 0, 1, 2, ..., and -1 from `end` on.
struct CountUp {
  Out<Index> numbers;
  Count end = max_index;

  KRYLITH_INLINE void operator()(Count i) const { numbers[i] = i < end ? i : -1; }
};

/// For minima that many threads lower at once. Their order has no effect on the result.
KRYLITH_INLINE void atomic_min(Index& target, Index value) {
#ifdef __CUDA_ARCH__
  if (value < target) atomicMin(&target, value);
#else
  Index old = peek(target);
  while (value < old &&
         !__atomic_compare_exchange_n(&target, &old, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
#endif
}

struct CopyOffsets {
  Offsets from, to;

  KRYLITH_INLINE void operator()(Count i) const { to.set(i, from[i]); }
};

/// The length of each row, less its first `skipped` entries.
struct RowLengths {
  Offsets offsets;
  Index skipped;
  Out<Index> lengths;

  KRYLITH_INLINE void operator()(Count i) const {
    lengths[i] = larger<Count>(offsets[i + 1] - offsets[i] - skipped, 0);
  }
};

struct RowOfEachEntry {
  int lanes;
  Offsets offsets;
  Out<Index> rows;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    for (Count k = offsets[i] + team.lane, end = offsets[i + 1]; k < end; k += team.size) rows[k] = i;
  }
};

/// Launched over entries + 1 positions of ascending row indices.
struct OffsetsOfSortedRows {
  In<Index> rows;
  Count entries;
  Index row_count;
  Offsets offsets;

  KRYLITH_INLINE void operator()(Count k) const {
    const Count last = k < entries ? rows[k] : row_count;
    for (Count i = k > 0 ? rows[k - 1] + 1 : 0; i <= last; ++i) offsets.set(i, k);
  }
};

struct CountOccurrences {
  In<Index> indices;
  Out<Index> counts;

  KRYLITH_INLINE void operator()(Count k) const { atomic_add(counts[indices[k]], 1); }
};

/// Sorts by column, then by original position, so that repeats are always summed in one order.
struct EntryKey {
  static constexpr int position_bits = 33;

  KRYLITH_INLINE static std::uint64_t of(Index column, Count position) {
    return static_cast<std::uint64_t>(column) << position_bits | position;
  }
  KRYLITH_INLINE static Index column(std::uint64_t key) { return key >> position_bits; }
  KRYLITH_INLINE static Count position(std::uint64_t key) { return key & ((1ULL << position_bits) - 1); }
};

/// Puts the key of each entry in its row; without row indices, the entries are in their rows already.
struct PlaceKeys {
  In<Index> rows, columns;
  Offsets offsets;
  Out<Index> unplaced;
  Out<std::uint64_t> keys;

  KRYLITH_INLINE void operator()(Count k) const {
    const Count place = rows ? offsets[rows[k] + 1] - atomic_add(unplaced[rows[k]], -1) : k;
    keys[place] = EntryKey::of(columns[k], k);
  }
};

/// An index below n for the s-th of `samples`: every index if there are no more, else a scattered few.
KRYLITH_INLINE Count sampled(Count s, Count samples, Count n) { return samples < n ? hash(s) % n : s; }

/// Notes, for each diagonal, one row (counted from 1) that has an entry on it.
struct MarkDiagonals {
  CsrPattern a;
  Count samples, lower_bandwidth;
  Out<Index> marks;

  KRYLITH_INLINE void operator()(Count s) const {
    const Count i = sampled(s, samples, a.rows);
    for (Count k = a.offsets[i], end = a.offsets[i + 1]; k < end; ++k) {
      raise(marks[a.columns[k] - i + lower_bandwidth], i + 1);
    }
  }
};

struct FoundDiagonal {
  Index offset, row;
};

struct CollectDiagonals {
  In<Index> marks;
  Count lower_bandwidth, capacity;
  Out<FoundDiagonal> found;
  Out<Index> count;

  KRYLITH_INLINE void operator()(Count d) const {
    if (marks[d] == 0 || peek(*count) > capacity) return;
    const Index place = atomic_add(*count, 1);
    if (place < capacity) found[place] = {static_cast<Index>(d - lower_bandwidth), marks[d] - 1};
  }
};

struct SampleRowLengths {
  CsrPattern a;
  Count samples;
  Out<Index> lengths;

  KRYLITH_INLINE void operator()(Count s) const {
    const Count i = sampled(s, samples, a.rows);
    lengths[s] = a.offsets[i + 1] - a.offsets[i];
  }
};

struct PatternKernels : List<SurveyIndices, SurveyRows, FindSegments, CountUp, CopyOffsets, RowLengths,
                             RowOfEachEntry, OffsetsOfSortedRows, CountOccurrences, PlaceKeys, MarkDiagonals,
                             CollectDiagonals, SampleRowLengths> {};

}  // namespace krylith::kernels
