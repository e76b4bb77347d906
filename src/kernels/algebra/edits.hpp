// Kernels that change the values of any format in place.
#pragma once

#include "krylith/kernels/pattern.hpp"

namespace krylith::kernels {

/// value = factor left[i] value right[j] + shift, for the entries of one or both parts.
template <class T>
struct EntryEdit {
  In<T> left = {}, right = {};  ///< Null stands for ones
  Native<T> factor = Real<T>{1}, shift = Real<T>{0};
  bool on_diagonal = true, off_diagonal = true;
  bool skips_zeros = false;  ///< Off the diagonal, where they are padding
  Out<Index> tally = {};     ///< If given, nothing changes, and each row counts the values that would

  KRYLITH_INLINE void operator()(Count i, Count j, Native<T>& stored) const {
    if (!(i == j ? on_diagonal : off_diagonal)) return;
    Native<T> value = stored;
    if (skips_zeros && i != j && value == Native<T>{}) return;
    if (tally) return static_cast<void>(atomic_add(tally[i], 1));
    if (left) value = left[i] * value;
    if (right) value = value * right[j];
    stored = factor * value + shift;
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

template <class T>
using EditKernels = List<EditRows<T>, EditSlots<T, CooSlots>, EditSlots<T, ColumnMajorSlots>,
                         EditSlots<T, DenseSlots>, EditSlots<T, BcsrSlots>>;

}  // namespace krylith::kernels
