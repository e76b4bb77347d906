// Kernels that change the values of any format in place.
#pragma once

#include "krylith/kernels/pattern.hpp"

namespace krylith::kernels {

/// value = factor left[i] value right[j] + shift, for the entries of one or both parts.
template <class T>
struct EntryEdit {
  In<T> left = {}, right = {};  ///< Null stands for ones
  Native<T> factor = Real<T>{1}, shift = Real<T>{0};
  In<T> shifts = {};  ///< One for each row, in place of `shift`
  bool on_diagonal = true, off_diagonal = true;
  In<Index> cleared = {};    ///< If given, only the rows and columns that are not -1 here change, and to zero
  bool skips_zeros = false;  ///< Where they are padding
  Out<Index> tally = {};     ///< If given, nothing changes, and each row counts the values that would

  KRYLITH_INLINE void operator()(Count i, Count j, Native<T>& stored) const {
    if (!(i == j ? on_diagonal : off_diagonal)) return;
    if (cleared) {
      if (cleared[i] >= 0 || cleared[j] >= 0) stored = Native<T>{};
      return;
    }
    if (skips_zeros && stored == Native<T>{}) return;
    if (tally) return static_cast<void>(atomic_add(tally[i], 1));
    Native<T> value = stored;
    if (left) value = left[i] * value;
    if (right) value = value * right[j];
    stored = factor * value + (shifts ? shifts[i] : shift);
  }
};

template <class T>
struct EditRows {
  int lanes;
  CsrPattern a;
  Out<T> values;
  EntryEdit<T> edit;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    for (Count k = a.offsets[i] + team.lane, end = a.offsets[i + 1]; k < end; k += team.size)
      edit(i, a.columns[k], values[k]);
  }
};

/// The entry that a stored value belongs to. Padding lies outside the matrix.
struct Slot {
  Count row, column;
};

struct CooSlots {
  In<Index> rows, columns;

  KRYLITH_INLINE Slot operator()(Count k) const { return {rows[k], columns[k]}; }
};

/// ELL, which has columns, or DIA, which has offsets. With neither, the main diagonal.
struct ColumnMajorSlots {
  Count rows;
  In<Index> columns = {}, offsets = {};

  KRYLITH_INLINE Slot operator()(Count k) const {
    const Count line = k / rows, i = k - line * rows;
    return {i, columns ? columns[k] : offsets ? i + offsets[line] : i};
  }
};

struct DenseSlots {
  Count line_stride;
  bool by_rows;

  KRYLITH_INLINE Slot operator()(Count k) const {
    const Count line = k / line_stride, along = k - line * line_stride;
    return by_rows ? Slot{line, along} : Slot{along, line};
  }
};

struct BcsrSlots {
  int size;
  CooSlots blocks;

  KRYLITH_INLINE Slot operator()(Count k) const {
    const Count block = k / (size * size);
    const int within = k - block * size * size;
    const Slot corner = blocks(block);
    return {corner.row * size + within / size, corner.column * size + within % size};
  }
};

/// Launched over the stored values.
template <class T, class Slots>
struct EditSlots {
  Slots slots;
  Index rows, cols;
  Out<T> values;
  EntryEdit<T> edit;

  KRYLITH_INLINE void operator()(Count k) const {
    const Slot slot = slots(k);
    if (slot.row < rows && slot.column >= 0 && slot.column < cols) edit(slot.row, slot.column, values[k]);
  }
};

/// Counts the rows that are to be shifted, but do not store exactly one value to shift.
template <class T>
struct CountUnfitRows {
  using Sum = Count;
  In<Index> tally;
  In<T> shifts;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& unfit) const {
    unfit += tally[i] != 1 && !(shifts[i] == Native<T>{});
  }
};

/// Inverts in place.
template <class T>
struct InvertValues {
  using Sum = FirstFault;
  Out<T> values;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& singular) const {
    values[i] = guarded_ratio<Native<T>>(Real<T>{1}, values[i]);
    if (values[i] == Native<T>{}) singular.note(i);
  }
};

template <class T>
using EditKernels = List<CountUnfitRows<T>, InvertValues<T>, EditRows<T>, EditSlots<T, CooSlots>,
                         EditSlots<T, ColumnMajorSlots>, EditSlots<T, DenseSlots>, EditSlots<T, BcsrSlots>>;

}  // namespace krylith::kernels
