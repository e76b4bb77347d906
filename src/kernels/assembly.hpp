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
    const Index first = (height == 1 ? strip : strip / height) * width;
    for (Index c = 0; c < width; ++c) {
      const Index column = columns ? columns[first + c] : 0;
      if (column >= 0) visit(column, strip * width + c);
    }
  }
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

struct AssemblyKernels : List<BucketTerms, CountDistinctColumns, ListDistinctColumns, NoteLastPlaces,
                              NegateIndices, ForEachScalar<AssemblyKernelsOf>> {};

}  // namespace krylith::kernels
