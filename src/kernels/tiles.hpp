// A private layout for meshes, in blocks of Size x Size. A tile of consecutive block rows lists the block
// columns that it touches. A product gathers those entries of x once, into fast memory, and the blocks name
// them in 16 bits. Inside a tile the rows are ordered by length and stored in slices of 32, side by side.
#pragma once

#include "krylith/kernels/blocks.hpp"

namespace krylith::kernels {

template <class T, int Size>
struct TileLayout {
  using Scalar = T;
  static constexpr int slice_rows = 32;
  static constexpr int tile_rows = Size == 1 ? 1024 : 256;
  static constexpr int slices = tile_rows / slice_rows;
  static constexpr int max_row_blocks = 511;
  static constexpr int max_columns = (48 << 10) / Size / sizeof(T);  ///< 48 KB of x

  Index block_rows;
  Index widest;              ///< The most columns in any tile
  Out<std::uint16_t> slots;  ///< The place of each block row in its tile
  Offsets slice_offsets;     ///< In steps: one block for each of 32 rows
  Out<Index> column_counts;  ///< For each tile
  Out<Index> columns;        ///< `widest` for each tile. The first is not used: it names padding.
  Out<std::uint16_t> names;  ///< [step][row in slice]
  Out<T> values;             ///< [step][column in block][row in block][row in slice]

  KRYLITH_INLINE static Count value_index(Count step, int r, int c, int lane) {
    return ((step * Size + c) * Size + r) * slice_rows + lane;
  }

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    const Count tile = i / Size / tile_rows, slice = tile * slices + slots[i / Size] / slice_rows;
    const int lane = slots[i / Size] % slice_rows;
    for (Count step = slice_offsets[slice]; step < slice_offsets[slice + 1]; ++step) {
      const int name = names[step * slice_rows + lane];
      for (int c = 0; c < Size && name != 0; ++c) {
        visit(columns[tile * widest + name] * Size + c, values[value_index(step, i % Size, c, lane)]);
      }
    }
  }
};

/// Orders each tile's rows by falling length. Ties fall as they may: no result depends on a row's slot.
template <class T, int Size>
struct OrderTileRows {
  using Layout = TileLayout<T, Size>;
  static constexpr int lanes = 256;
  struct Scratch {
    Index starts[Layout::max_row_blocks + 1];
  };
  Layout tiles;
  In<Index> lengths;
  Out<Index> slice_lengths;

  KRYLITH_INLINE void operator()(auto team, Count tile) const {
    Index* starts = team.scratch.starts;
    const Count first = tile * Layout::tile_rows;
    const auto length = [&](int r) { return first + r < tiles.block_rows ? lengths[first + r] : 0; };
    for (int l = team.lane; l <= Layout::max_row_blocks; l += team.size) starts[l] = 0;
    team.sync();
    for (int r = team.lane; r < Layout::tile_rows; r += team.size) team.add(starts[length(r)], 1);
    team.sync();
    if (team.lane == 0) {
      for (int l = Layout::max_row_blocks, longer = 0; l >= 0; --l) {
        const Index rows = starts[l];
        starts[l] = longer;
        longer += rows;
      }
    }
    team.sync();
    for (int r = team.lane; r < Layout::tile_rows; r += team.size) {
      const int slot = team.add(starts[length(r)], 1);
      tiles.slots[first + r] = slot;
      if (slot % Layout::slice_rows == 0) slice_lengths[(first + slot) / Layout::slice_rows] = length(r);
    }
  }
};

/// The block columns of one tile: a hash table of 32-column words, so that neighbours get adjacent names.
struct ColumnSet {
  static constexpr int size = 2048, max_words = 1536;
  Index word[size];
  std::uint32_t bits[size];
  std::uint16_t first_name[size];
  Index words, names;

  KRYLITH_INLINE static int home(Index key) { return static_cast<std::uint32_t>(key) * 0x9e3779b1U >> 21; }

  /// False once the set is too full. The lane must then stop, so that the table keeps free places.
  KRYLITH_INLINE bool insert(auto team, Index column) {
    for (int place = home(column / 32);; place = (place + 1) % size) {
      const Index owner = team.replace_if(word[place], -1, column / 32);
      if (owner >= 0 && owner != column / 32) continue;
      team.set_bits(bits[place], 1U << column % 32);
      return owner >= 0 || team.add(words, 1) < max_words;
    }
  }

  KRYLITH_INLINE int name_of(Index column) const {
    int place = home(column / 32);
    while (word[place] != column / 32) place = (place + 1) % size;
    return first_name[place] + count_bits(bits[place] & ((1U << column % 32) - 1));
  }
};

template <class T, int Size>
struct FillTiles {
  using Layout = TileLayout<T, Size>;
  static constexpr int lanes = 256;
  struct Scratch {
    ColumnSet set;
    std::uint16_t row_in_slot[Layout::tile_rows];
    bool abandoned;
  };
  BlocksLayout<T> a;
  Layout tiles;
  Out<Index> too_scattered;

  KRYLITH_INLINE void operator()(auto team, Count tile) const {
    ColumnSet& set = team.scratch.set;
    const Count first = tile * Layout::tile_rows;
    if (team.lane == 0) set.words = 0, set.names = 1, team.scratch.abandoned = peek(*too_scattered);
    for (int place = team.lane; place < ColumnSet::size; place += team.size)
      set.word[place] = -1, set.bits[place] = 0;
    for (int r = team.lane; r < Layout::tile_rows; r += team.size)
      team.scratch.row_in_slot[tiles.slots[first + r]] = r;
    team.sync();
    if (team.scratch.abandoned) return;
    name_columns(team, tile);
    if (set.words > ColumnSet::max_words || set.names > Layout::max_columns) return raise(*too_scattered);
    if (team.lane == 0) tiles.column_counts[tile] = set.names;
    // Four lanes read along each of eight neighbouring slots, so that both reads and writes fill sectors.
    constexpr int parts = decltype(team)::size > 1 ? 4 : 1;
    for (int task = team.lane; task < Layout::tile_rows * parts; task += team.size) {
      const int slot = task / (8 * parts) * 8 + task % 8;
      fill_row(set, first + team.scratch.row_in_slot[slot], first + slot, task / 8 % parts, parts);
    }
  }

 private:
  KRYLITH_INLINE void name_columns(auto team, Count tile) const {
    ColumnSet& set = team.scratch.set;
    const Count end = a.offsets[smaller<Count>((tile + 1) * Layout::tile_rows, a.rows)];
    Count k = a.offsets[tile * Layout::tile_rows] + team.lane;
    while (k < end && set.insert(team, a.columns[k])) k += team.size;
    team.sync();
    for (int place = team.lane; place < ColumnSet::size; place += team.size) {
      if (set.word[place] < 0) continue;
      int name = set.first_name[place] = team.add(set.names, count_bits(set.bits[place]));
      for (std::uint32_t left = set.bits[place]; left != 0 && name < Layout::max_columns; left &= left - 1) {
        tiles.columns[tile * tiles.widest + name++] = set.word[place] * 32 + count_bits(~left & (left - 1));
      }
    }
    team.sync();
  }

  KRYLITH_INLINE void fill_row(const ColumnSet& set, Count block_row, Count slot, int part, int parts) const {
    const Count slice = slot / Layout::slice_rows, first = tiles.slice_offsets[slice];
    const int lane = slot % Layout::slice_rows, steps = tiles.slice_offsets[slice + 1] - first;
    const BlockRow<T> row = block_row < a.rows ? a.row(block_row) : BlockRow<T>{};
    for (int k = part; k < steps; k += parts) {
      tiles.names[(first + k) * Layout::slice_rows + lane] = k < row.length ? set.name_of(row.columns[k]) : 0;
    }
    for (int place = part; place < steps * Size; place += parts) {
      const int k = place / Size, c = place % Size;
      Native<T> column[Size];
      for (int r = 0; r < Size; ++r) column[r] = k < row.length ? row(k, r, c) : Native<T>{};
      for (int r = 0; r < Size; ++r) tiles.values[Layout::value_index(first + k, r, c, lane)] = column[r];
    }
  }
};

/// Moves the tiles' lists of columns closer together.
struct PackTileColumns {
  static constexpr int lanes = 32;
  In<Index> counts, from;
  Count from_stride, to_stride;
  Out<Index> to;

  KRYLITH_INLINE void operator()(auto team, Count tile) const {
    for (int k = 1 + team.lane; k < counts[tile]; k += team.size)
      to[tile * to_stride + k] = from[tile * from_stride + k];
  }
};

/// Real matrices get tiles of blocks too; complex ones gain little from them.
template <class T, template <class, int> class Kernel>
using ForEachTileSize =
    std::conditional_t<is_complex<T>, List<Kernel<T, 1>>, List<Kernel<T, 1>, Kernel<T, 2>, Kernel<T, 3>>>;

}  // namespace krylith::kernels
