// The kernels that assemble a matrix from triplets and elements.
//
// A term is one of the caller's values, and a strip is one row of an element's matrix: `width` terms in a
// row. Triplets are elements of 1 x 1. Terms are sorted once, and each entry then gathers its own in a fixed
// order.
#pragma once

#include "krylith/kernels/conversion.hpp"

namespace krylith::kernels {

struct ElementStrips {
  Count count;
  Index height, width;
  In<Index> rows;
  In<Index> columns;  ///< Null for a vector, which is one column

  KRYLITH_INLINE void for_each_term(Index strip, auto visit) const {
    if (!columns) return visit(0, strip);
    if (height == 1 && width == 1) return columns[strip] < 0 ? void() : visit(columns[strip], strip);
    const Index first = strip / height * width;
    for (Index c = 0; c < width; ++c) {
      const Index column = columns[first + c];
      if (column >= 0) visit(column, strip * width + c);
    }
  }
};

struct LargestIndex {
  using Sum = Largest<Index>;
  static constexpr bool vectorizes = true;
  In<Index> indices;
  Sum* result;

  KRYLITH_INLINE void operator()(Count k, Sum& largest) const { largest += {indices[k]}; }
};

/// Launched over the strips: first to count each row's terms, and then, with keys to write, to place them.
struct BucketTerms {
  /// Triplets mostly come in runs of one row, and a run needs only one atomic operation.
  static constexpr int longest_run = 32;
  ElementStrips strips;
  Out<Index> counters;
  Out<std::uint64_t> keys = {};

  KRYLITH_INLINE void operator()(Count first) const {
    const Index row = strips.rows[first];
    if (row < 0 || (first % longest_run != 0 && strips.rows[first - 1] == row)) return;
    Count end = first;
    Index terms = 0;
    do {
      strips.for_each_term(end++, [&](Index, Index) { ++terms; });
    } while (end % longest_run != 0 && end < strips.count && strips.rows[end] == row);
    Index place = atomic_add(counters[row], terms);
    for (Count strip = keys ? first : end; strip < end; ++strip)
      strips.for_each_term(strip,
                           [&](Index column, Index term) { keys[place++] = EntryKey::of(column, term); });
  }
};

/// The same for a CPU, whose atomic operations are slow. Each chunk of the strips has counters of its own,
/// and each row's terms stay in order.
struct BucketChunk {
  static constexpr Count grain = 1;
  ElementStrips strips;
  Count rows, chunks;
  Out<Index> counters;
  Out<std::uint64_t> keys = {};

  [[nodiscard]] bool is_uneven() const { return true; }
  KRYLITH_INLINE void operator()(Count chunk) const {
    Index* own = counters + chunk * rows;
    const Index end = strips.count * (chunk + 1) / chunks;
    for (Index strip = strips.count * chunk / chunks; strip < end;) {
      const Index row = strips.rows[strip];
      Index place = row < 0 ? 0 : own[row];
      for (; strip < end && strips.rows[strip] == row; ++strip) {
        if (row < 0) continue;
        strips.for_each_term(strip, [&](Index column, Index term) {
          if (keys) keys[place] = EntryKey::of(column, term);
          ++place;
        });
      }
      if (row >= 0) own[row] = place;
    }
  }
};

/// Adds up the chunks' counts of each row; or, given the rows' starts, turns them into each chunk's first
/// place.
struct JoinCounters {
  Count rows, chunks;
  Out<Index> counters, totals;
  In<Index> starts = {};

  KRYLITH_INLINE void operator()(Count i) const {
    Index sum = starts ? starts[i] : 0;
    for (Count k = i; k < chunks * rows; k += rows) {
      const Index count = counters[k];
      if (starts) counters[k] = sum;
      sum += count;
    }
    totals[i] = sum;
  }
};

/// For a CPU, whose comparison sort mispredicts a branch at every step. A row has far fewer columns than
/// terms, so this ranks the columns, and deals the terms out to them in order. It counts the rows that are
/// too long for it.
struct SortTermsOfRow {
  using Sum = Count;
  static constexpr int capacity = 2048;
  static constexpr bool vectorizes = true;
  static constexpr Count grain = 256;
  In<Index> starts;
  Out<std::uint64_t> keys;
  Sum* result;

  /// Lists the distinct columns and their terms' counts, says which is each term's, and returns their number.
  KRYLITH_INLINE static int group(const std::uint64_t* row, int length, Index* columns, std::int16_t* counts,
                                  std::int16_t* groups) {
    int bits = 5, distinct = 0;
    while (1 << bits < 2 * length) ++bits;
    std::int16_t table[2 * capacity];
    for (int slot = 0; slot < 1 << bits; ++slot) table[slot] = -1;
    for (int k = 0; k < length; ++k) {
      const Index column = EntryKey::column(row[k]);
      std::uint32_t slot = column * 0x9e3779b1U >> (32 - bits);
      while (table[slot] >= 0 && columns[table[slot]] != column) slot = (slot + 1) & ((1 << bits) - 1);
      if (table[slot] < 0) columns[distinct] = column, counts[distinct] = 0, table[slot] = distinct++;
      ++counts[groups[k] = table[slot]];
    }
    return distinct;
  }

  KRYLITH_INLINE void operator()(Count i, Sum& too_long) const {
    const int length = starts[i + 1] - starts[i];
    if (length > capacity) return static_cast<void>(++too_long);
    std::uint64_t *row = keys + starts[i], unsorted[capacity];
    Index columns[capacity], next[capacity];
    std::int16_t counts[capacity], groups[capacity];
    const int distinct = group(row, length, columns, counts, groups);
    for (int g = 0; g < distinct; ++g) {
      Index before = 0;
      for (int other = 0; other < distinct; ++other) before += counts[other] & -(columns[other] < columns[g]);
      next[g] = before;
    }
    for (int k = 0; k < length; ++k) unsorted[k] = row[k];
    for (int k = 0; k < length; ++k) row[next[groups[k]]++] = unsorted[k];
  }
};

struct CountDistinctColumns {
  In<Index> starts;
  In<std::uint64_t> keys;
  Out<Index> lengths;

  KRYLITH_INLINE void operator()(Count i) const {
    Index length = starts[i] < starts[i + 1];
    for (Index k = starts[i] + 1, end = starts[i + 1]; k < end; ++k)
      length += EntryKey::column(keys[k]) != EntryKey::column(keys[k - 1]);
    lengths[i] = length;
  }
};

/// Writes each entry's column, and where its terms end. Every term writes, since a branch would be
/// mispredicted.
struct ListDistinctColumns {
  In<Index> starts;
  In<std::uint64_t> keys;
  Offsets offsets;
  Out<Index> columns, ends;

  KRYLITH_INLINE void operator()(Count i) const {
    Index entry = offsets[i] - 1, before = -1;
    for (Index k = starts[i], end = starts[i + 1]; k < end; ++k) {
      const Index column = EntryKey::column(keys[k]);
      entry += column != before;
      columns[entry] = before = column, ends[entry] = k + 1;
    }
  }
};

// Dirichlet conditions. places[i] is where unknown i stands in the list of fixed ones, or -1.

/// Of an unknown that is listed twice, the last place counts. The places come out negated.
struct NoteLastPlaces {
  In<Index> list;
  Out<Index> negated;

  KRYLITH_INLINE void operator()(Count k) const { atomic_min(negated[list[k]], -k); }
};

struct NegateIndices {
  Out<Index> indices;

  KRYLITH_INLINE void operator()(Count i) const { indices[i] = -indices[i]; }
};

/// The entries of the free rows in the fixed columns.
template <class T>
struct FixedColumns {
  using Scalar = T;
  static constexpr bool padded_with_zeros = true;
  CsrLayout<T> a;
  In<Index> places;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    if (places[i] >= 0) return;
    for (Count k = a.offsets[i], end = a.offsets[i + 1]; k < end; ++k) {
      if (const Index place = places[a.columns[k]]; place >= 0) visit(place, a.values[k]);
    }
  }
};

/// Reads the fixed unknowns' diagonal entries, and counts those that are zero and must be raised to 1.
template <class T>
struct ReadFixedDiagonal {
  using Sum = Count;
  CsrLayout<T> a;
  In<Index> fixed, places;
  Out<T> diagonal;
  Out<T> raises;  ///< For each row, if given
  Sum* result;

  KRYLITH_INLINE void operator()(Count k, Sum& zeros) const {
    const Index i = fixed[k];
    const Count at = a.find(i, i);
    const bool is_zero = at < 0 || a.values[at] == Native<T>{};
    diagonal[k] = is_zero ? Native<T>(Real<T>{1}) : a.values[at];
    if (is_zero && raises && places[i] == k) raises[i] = diagonal[k];
    zeros += is_zero;
  }
};

template <class T>
struct SetFixedRows {
  In<Index> fixed, places;
  In<T> diagonal;
  In<T> values;  ///< Null for zeros
  Out<T> b;

  KRYLITH_INLINE void operator()(Count k) const {
    if (places[fixed[k]] == k) b[fixed[k]] = values ? diagonal[k] * values[k] : Native<T>{};
  }
};

template <class T>
using AssemblyKernelsOf = List<ToCsr<FixedColumns<T>>, ReadFixedDiagonal<T>, SetFixedRows<T>>;

struct AssemblyKernels
    : List<LargestIndex, BucketTerms, BucketChunk, JoinCounters, SortTermsOfRow, CountDistinctColumns,
           ListDistinctColumns, NoteLastPlaces, NegateIndices, ForEachScalar<AssemblyKernelsOf>> {};

}  // namespace krylith::kernels
