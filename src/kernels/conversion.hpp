// Kernels that move values between CSR and the other layouts, or read them off CSR.
#pragma once

#include "krylith/kernels/stencil.hpp"
#include "krylith/kernels/sweep.hpp"
#include "krylith/kernels/tiles.hpp"

namespace krylith::kernels {

template <class Layout>
KRYLITH_INLINE void for_each_entry(const Layout& a, Count i, auto visit) {
  a.for_each(i, [&](Index column, auto value) {
    if (!Layout::padded_with_zeros || !(value == decltype(value){})) visit(column, value);
  });
}

template <class Layout>
struct CountEntries {
  Layout a;
  Out<Index> counts;

  KRYLITH_INLINE void operator()(Count i) const {
    Index entries = 0;
    for_each_entry(a, i, [&](Index, auto) { ++entries; });
    counts[i] = entries;
  }
};

template <class Layout>
struct CopyEntries {
  Layout a;
  Offsets offsets;
  Out<Index> columns;
  Out<typename Layout::Scalar> values;

  KRYLITH_INLINE void operator()(Count i) const {
    Count k = offsets[i];
    for_each_entry(a, i, [&](Index column, auto value) { columns[k] = column, values[k++] = value; });
  }
};

/// Sorted rows, with the entries that share a column summed.
template <class T>
struct MergedLayout {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  CsrLayout<T> a;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    for (Count k = a.offsets[i], end = a.offsets[i + 1]; k < end;) {
      const Index column = a.columns[k];
      Native<T> value = a.values[k];
      while (++k < end && a.columns[k] == column) value += a.values[k];
      visit(column, value);
    }
  }
};

template <class T>
struct OffDiagonalLayout {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  CsrLayout<T> a;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    a.for_each(i, [&](Index column, Native<T> value) {
      if (column != i) visit(column, value);
    });
  }
};

template <class T>
struct GatherByKey {
  In<std::uint64_t> keys;
  In<T> from;
  Out<Index> columns;
  Out<T> values;

  KRYLITH_INLINE void operator()(Count k) const {
    columns[k] = EntryKey::column(keys[k]);
    values[k] = from[EntryKey::position(keys[k])];
  }
};

template <class T>
struct ScatterToDense {
  static constexpr int lanes = 32;
  using Scratch = NoScratch;
  CsrLayout<T> a;
  Index cols;
  Out<T> dense;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    Native<T>* row = dense + i * cols;
    for (Count j = team.lane; j < cols; j += team.size) row[j] = Native<T>{};
    team.sync();
    for (Count k = a.offsets[i] + team.lane, end = a.offsets[i + 1]; k < end; k += team.size) {
      row[a.columns[k]] = a.values[k];
    }
  }
};

/// The first `width` entries of each row.
template <class T>
struct FillEll {
  CsrLayout<T> a;
  Index width;
  Out<Index> columns;
  Out<T> values;

  KRYLITH_INLINE void operator()(Count i) const {
    const Count begin = a.offsets[i], length = a.offsets[i + 1] - begin;
    KRYLITH_UNROLL(4)
    for (Count slot = 0; slot < width; ++slot) {
      const Index column = slot < length ? a.columns[begin + slot] : -1;
      const Native<T> value = slot < length ? a.values[begin + slot] : Native<T>{};
      columns[slot * a.rows + i] = column;
      values[slot * a.rows + i] = value;
    }
  }
};

/// The entries that FillEll leaves, each found from the end of its row.
template <class T>
struct FillTail {
  CsrLayout<T> a;
  Offsets tail_offsets;
  In<Index> tail_rows;
  Out<Index> columns;
  Out<T> values;

  KRYLITH_INLINE void operator()(Count k) const {
    const Count from = a.offsets[tail_rows[k] + 1] - (tail_offsets[tail_rows[k] + 1] - k);
    columns[k] = a.columns[from];
    values[k] = a.values[from];
  }
};

template <class T>
struct FillDia {
  CsrLayout<T> a;
  Index diagonals;
  In<Index> offsets;
  Out<T> values;

  KRYLITH_INLINE void operator()(Count i) const {
    Count k = a.offsets[i];
    const Count end = a.offsets[i + 1];
    for (Count d = 0; d < diagonals; ++d) {
      values[d * a.rows + i] = k < end && a.columns[k] - i == offsets[d] ? a.values[k++] : Native<T>{};
    }
  }
};

template <class T>
struct ExtractDiagonal {
  CsrLayout<T> a;
  Out<T> diagonal;

  KRYLITH_INLINE void operator()(Count i) const {
    const Count k = a.find(i, i);
    diagonal[i] = k < 0 ? Native<T>{} : a.values[k];
  }
};

template <class Layout>
using ToCsr = List<CountEntries<Layout>, CopyEntries<Layout>>;

template <class T>
using ConversionKernelsOf =
    List<ToCsr<DenseLayout<T>>, ToCsr<EllLayout<T>>, ToCsr<HybLayout<T>>, ToCsr<DiaLayout<T>>,
         ToCsr<BcsrLayout<T>>, ToCsr<McsrLayout<T>>, ToCsr<OffDiagonalLayout<T>>, ToCsr<MergedLayout<T>>,
         GatherByKey<T>, ScatterToDense<T>, FillEll<T>, FillTail<T>, FillDia<T>, ScatterToBlocks<T>,
         FillBcsr<T>, FillSweep<T>, ExtractDiagonal<T>, FillStencil<T>, SampleStencil<T>, ClassifyStencil<T>,
         ForEachTileSize<T, OrderTileRows>, ForEachTileSize<T, FillTiles>>;

struct ConversionKernels
    : List<CountBlocks, ListBlocks, ListFullBlocks, SampleBlockFill, SampleScatter, CountSlots, FindBands,
           InvertKeys, PackTileColumns, ForEachScalar<ConversionKernelsOf>> {};

}  // namespace krylith::kernels
