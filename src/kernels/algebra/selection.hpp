// Kernels that copy some of the entries of sorted CSR.
#pragma once

#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

/// The entries (i, j) of a rectangle for which j - i lies between `lowest` and `highest`.
struct Window {
  Index first_row, first_col, height, width;
  Count lowest = -max_index, highest = max_index;
};

/// What a window leaves of a sorted row is one run of entries.
struct FindRuns {
  CsrPattern a;
  Window window;
  Out<Index> skipped, lengths;

  KRYLITH_INLINE void operator()(Count i) const {
    const Count row = window.first_row + i, begin = a.offsets[row], end = a.offsets[row + 1];
    const Count left = larger<Count>(window.first_col, row + window.lowest);
    const Count right = smaller<Count>(window.first_col + window.width - 1, row + window.highest);
    const Count first =
        left == 0 ? begin : first_not(begin, end, [&](Count k) { return a.columns[k] < left; });
    const Count last = first == end || a.columns[end - 1] <= right
                           ? end
                           : first_not(first, end, [&](Count k) { return a.columns[k] <= right; });
    skipped[i] = first - begin, lengths[i] = last - first;
  }
};

template <class T>
struct CopyRuns {
  int lanes;
  CsrLayout<T> a;
  Window window;
  In<Index> skipped;
  Offsets offsets;
  Out<Index> columns;
  Out<T> values;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    const Count begin = offsets[i], end = offsets[i + 1];
    const Count shift = a.offsets[window.first_row + i] + skipped[i] - begin;
    for (Count k = begin + team.lane; k < end; k += team.size)
      columns[k] = a.columns[k + shift] - window.first_col, values[k] = a.values[k + shift];
  }
};

/// Notes the first index that 32 bits cannot hold.
struct NarrowIndices {
  using Sum = FirstFault;
  In<Count> wide;
  Count base;
  Out<Index> narrow;
  Sum* result;

  KRYLITH_INLINE void operator()(Count k, Sum& fault) const {
    const bool fits = wide[k] >= base - max_index && wide[k] <= base + max_index;
    narrow[k] = fits ? wide[k] - base : 0;
    if (!fits) fault.note(k);
  }
};

/// places[list[k]] = k. Of an index that is listed twice, any one place stays.
struct NotePlaces {
  In<Index> list;
  Out<Index> places;

  KRYLITH_INLINE void operator()(Count k) const { publish(places[list[k]], k); }
};

struct FindListedTwice {
  using Sum = FirstFault;
  In<Index> list, places;
  Sum* result;

  KRYLITH_INLINE void operator()(Count k, Sum& lowest) const {
    if (places[list[k]] != k) lowest.note(list[k]);
  }
};

/// Row i is row rows[i] of a matrix, whose column j goes to places[j], or nowhere if that is -1.
struct Selection {
  In<Index> rows, places;
};

struct CountSelected {
  CsrPattern a;
  Selection selection;
  bool all_columns;
  Out<Index> lengths;

  KRYLITH_INLINE void operator()(Count i) const {
    const Count begin = a.offsets[selection.rows[i]], end = a.offsets[selection.rows[i] + 1];
    Index length = end - begin;
    for (Count k = all_columns ? end : begin; k < end; ++k) length -= selection.places[a.columns[k]] < 0;
    lengths[i] = length;
  }
};

template <class T>
struct SelectedRows {
  CsrLayout<T> a;
  Selection selection;
  Offsets offsets;
  Out<Index> columns;
  Out<T> values;
};

/// Leaves the entries in their old order.
template <class T>
struct CopySelected : SelectedRows<T> {
  KRYLITH_INLINE void operator()(Count i) const {
    Count k = this->offsets[i];
    this->a.for_each(this->selection.rows[i], [&](Index column, Native<T> value) {
      const Index place = this->selection.places[column];
      if (place >= 0) this->columns[k] = place, this->values[k++] = value;
    });
  }
};

/// Sorts short rows as it copies them: an entry's position is the number of columns below its own. That has
/// no branch to mispredict, and no lane waits for another's result.
template <class T>
struct SortSelected : SelectedRows<T> {
  static constexpr int lanes = 8, capacity = 128, batch = 16;
  static constexpr bool vectorizes = true;
  static constexpr Index nowhere = max_index;
  struct Scratch {
    Index places[capacity + lanes];  ///< The spare ones put the teams of a warp on different banks
  };

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    const CsrLayout<T>& a = this->a;
    const Count begin = a.offsets[this->selection.rows[i]], target = this->offsets[i];
    const int length = a.offsets[this->selection.rows[i] + 1] - begin, padded = (length + batch - 1) & -batch;
    Index* places = team.scratch.places;
    for (int k = team.lane; k < padded; k += team.size)
      places[k] = k < length ? this->selection.places[a.columns[begin + k]] & nowhere : nowhere;
    team.sync();
    // A lane ranks several entries at once, which on a CPU fill a vector register.
    constexpr int size = decltype(team)::size, each = batch / size;
    for (int first = team.lane; first < length; first += batch) {
      Index mine[each], ranks[each] = {};
      for (int e = 0; e < each; ++e) mine[e] = places[first + e * size];
      for (int other = 0; other < length; ++other) {
#ifndef __CUDACC__
#pragma GCC unroll 1  // Unrolled, it would not be vectorized.
#endif
        for (int e = 0; e < each; ++e) ranks[e] += places[other] < mine[e];
      }
      for (int e = 0; e < each && first + e * size < length; ++e) {
        if (mine[e] == nowhere) continue;
        this->columns[target + ranks[e]] = mine[e];
        this->values[target + ranks[e]] = a.values[begin + first + e * size];
      }
    }
  }
};

/// The diagonal, and the other entries whose magnitude is not at most `threshold`.
template <class T>
struct LargeEntries {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  CsrLayout<T> a;
  double threshold;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    a.for_each(i, [&](Index column, Native<T> value) {
      if (column == i || !(magnitude(value) <= threshold)) visit(column, value);
    });
  }
};

}  // namespace krylith::kernels
