// The product of two sparse matrices, row by row (Gustavson, ACM TOMS 4, 1978): first its pattern, then
// its values. Entries of the left matrix whose byte in `mask` is zero are left out; a null mask keeps all.
#pragma once

#include "krylith/kernels/blocks.hpp"

namespace krylith::kernels {

/// Row i of the product's pattern is the union of the rows of b that row i of a names. A first launch
/// counts, and drafts the rows that fit; a second lists the others.
struct RowUnions {
  CsrPattern a;
  In<std::uint8_t> mask;
  CsrPattern b;
  Index cols, longest_in_b;
  In<Index> rows;      ///< Those to do; null for all
  Out<Index> lengths;  ///< When counting
  Offsets offsets;     ///< When listing
  Out<Index> columns;
  Out<Index> deferred;  ///< The number of rows that were too long to count, and then those rows
  Out<Index> drafts;
  Index draft_width;

  /// Whether a launch that holds this many columns has anything to do for row i.
  KRYLITH_INLINE bool is_due(Count i, Count capacity) const {
    return !columns || (offsets[i + 1] - offsets[i] > draft_width && offsets[i + 1] - offsets[i] <= capacity);
  }
  /// Where row i's columns go, if anywhere.
  KRYLITH_INLINE Index* destination(Count i, Index length) const {
    return columns                           ? columns + offsets[i]
           : length <= draft_width && drafts ? drafts + i * draft_width
                                             : nullptr;
  }
  /// Takes the distinct columns of row i, in any order. More than `capacity` means that there were too many.
  KRYLITH_INLINE void deliver(auto team, Count i, const Index* found, Index count, Index capacity) const {
    Index* to = count <= capacity ? destination(i, count) : nullptr;
    for (int k = team.lane; k < count && to != nullptr; k += team.size) {
      int rank = 0;
      for (int other = 0; other < count; ++other) rank += found[other] < found[k];
      to[rank] = found[k];
    }
    if (columns || team.lane != 0) return;
    lengths[i] = count;
    if (count > capacity) deferred[1 + atomic_add(deferred[0], 1)] = i;
  }

  /// Calls visit(column) for this lane's share of the terms, until it returns false.
  KRYLITH_INLINE void for_each_term(Count i, int lane, int lanes, auto visit) const {
    for (Count k = a.offsets[i] + lane, end = a.offsets[i + 1]; k < end; k += lanes) {
      if (mask && mask[k] == 0) continue;
      const Index middle = a.columns[k];
      for (Count m = b.offsets[middle], stop = b.offsets[middle + 1]; m < stop; ++m) {
        if (!visit(b.columns[m])) return;
      }
    }
  }
};

/// For the short unions of a fine mesh, which one lane can search.
struct UniteShort : RowUnions {
  static constexpr int lanes = 1, capacity = 24;
  struct Scratch {
    Index found[capacity + 1];
  };

  KRYLITH_INLINE void operator()(auto team, Count task) const {
    const Index i = rows ? rows[task] : task;
    if (!is_due(i, capacity)) return;
    Index* found = team.scratch.found;
    Index count = 0;
    std::uint64_t seen = 0;  // Says for sure that most new columns are new.
    for_each_term(i, 0, 1, [&](Index column) {
      int k = (seen >> column % 64 & 1) != 0 ? count - 1 : -1;
      while (k >= 0 && found[k] != column) --k;
      if (k < 0) found[count++] = column, seen |= 1ULL << column % 64;
      return count <= capacity;
    });
    deliver(team, i, found, count, capacity);
  }
};

/// For the unions of coarse levels, in a hash table.
struct UniteLong : RowUnions {
  static constexpr int lanes = 16, bits = 8, size = 1 << bits, capacity = size * 3 / 4;
  static_assert(capacity + lanes < size);
  struct Scratch {
    Index table[size], found[capacity], count;
  };

  KRYLITH_INLINE void operator()(auto team, Count task) const {
    const Index i = rows ? rows[task] : task;
    if (!is_due(i, capacity)) return;
    auto& [table, found, count] = team.scratch;
    for (int place = team.lane; place < size; place += team.size) table[place] = -1;
    if (team.lane == 0) count = 0;
    team.sync();
    for_each_term(i, team.lane, team.size, [&, &scratch = team.scratch](Index column) {
      for (int place = static_cast<std::uint32_t>(column) * 0x9e3779b1U >> (32 - bits);;
           place = (place + 1) % size) {
        const Index owner = team.replace_if(scratch.table[place], -1, column);
        if (owner == column) return true;
        if (owner >= 0) continue;
        const Index number = team.add(scratch.count, 1);
        if (number < capacity) scratch.found[number] = column;
        return number < capacity;
      }
    });
    team.sync();
    deliver(team, i, found, count, capacity);
  }
};

/// For unions of any size: a bit for each column, one window of columns at a time.
struct UniteInBitmap : RowUnions {
  static constexpr int lanes = 256, max_words = 8192;
  struct Scratch {
    std::uint32_t bits[max_words];
    Index counts[lanes];
  };

  KRYLITH_INLINE void operator()(auto team, Count task) const {
    const Index i = rows ? rows[task] : task;
    std::uint32_t* bits = team.scratch.bits;
    Index length = 0;
    for (Count first = 0; first < cols; first += max_words * 32) {
      const int words = smaller<Count>(max_words, divide_up(cols - first, 32)),
                share = divide_up(words, team.size);
      const int begin = smaller(team.lane * share, words), end = smaller(begin + share, words);
      for (int word = begin; word < end; ++word) bits[word] = 0;
      team.sync();
      for_each_term(i, team.lane, team.size, [&](Index column) {
        if (column >= first && column - first < words * 32)
          team.set_bits(bits[(column - first) / 32], 1U << column % 32);
        return true;
      });
      team.sync();
      Index own = 0, place = length;
      for (int word = begin; word < end; ++word) own += count_bits(bits[word]);
      team.scratch.counts[team.lane] = own;
      team.sync();
      for (int lane = 0; lane < team.size; ++lane) {
        length += team.scratch.counts[lane];
        if (lane < team.lane) place += team.scratch.counts[lane];
      }
      for (int word = begin; word < end && columns; ++word) {
        for (std::uint32_t left = bits[word]; left != 0; left &= left - 1) {
          columns[offsets[i] + place++] = first + word * 32 + count_bits(~left & (left - 1));
        }
      }
      team.sync();
    }
    if (!columns && team.lane == 0) lengths[i] = length;
  }
};

/// The bitmap drafts nothing, so it lists all of its rows after this.
struct CopyDrafts {
  int lanes;
  RowUnions unions;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    const Count begin = unions.offsets[i], length = unions.offsets[i + 1] - begin;
    for (Count k = team.lane; k < length && length <= unions.draft_width; k += team.size) {
      unions.columns[begin + k] = unions.drafts[i * unions.draft_width + k];
    }
  }
};

/// c = a b on c's pattern. The entries of a row of a are taken in turn, and the lanes share out the row of b
/// that each names. No two lanes then meet at one sum, and every sum has a fixed order.
template <class T, int Lanes>
struct MultiplyBlocks {
  static constexpr int lanes = Lanes;
  static constexpr bool scalar = Lanes < 32;  ///< Smaller teams take only 1 x 1 blocks
  static constexpr int cached_values = Lanes * 96 / sizeof(T), cached_columns = scalar ? cached_values : 64;
  struct Scratch {
    Native<T> values[cached_values];
    Index columns[cached_columns];
  };
  BlocksLayout<T> a;
  In<std::uint8_t> mask;
  BlocksLayout<T> b, c;
  Index cols;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    const BlockRow<T> result = c.row(i);
    const Count size = Count{result.length} * c.height * c.width;
    BlockRow<T> sums = result;
    if (size <= cached_values) sums.values = team.scratch.values;
    if (result.length <= cached_columns) {
      for (int k = team.lane; k < result.length; k += team.size) team.scratch.columns[k] = result.columns[k];
      sums.columns = team.scratch.columns;
    }
    for (Count k = team.lane; k < size; k += team.size) sums.values[k] = Native<T>{};
    team.sync();
    if constexpr (scalar) {
      add_scalars(team, i, sums);
    } else if (a.width == 3) {
      add_blocks<3>(team, i, sums);
    } else {
      add_blocks<0>(team, i, sums);
    }
    for (Count k = team.lane; k < size && size <= cached_values; k += team.size)
      result.values[k] = sums.values[k];
  }

 private:
  /// The first term of several rows of b is loaded before any is added, to overlap the waits.
  KRYLITH_INLINE void add_scalars(auto team, Count i, const BlockRow<T>& sums) const {
    constexpr int batch = 4;
    for (Count first = a.offsets[i], end = a.offsets[i + 1]; first < end; first += batch) {
      Count begins[batch];
      Index lengths[batch], columns[batch];
      Native<T> terms[batch];
      for (int k = 0; k < batch; ++k) {
        const Count entry = smaller(first + k, end - 1);
        const Index middle = a.columns[entry];
        begins[k] = b.offsets[middle] + team.lane;
        lengths[k] = first + k < end && (!mask || mask[entry] != 0) ? b.offsets[middle + 1] - begins[k] : 0;
      }
      for (int k = 0; k < batch; ++k) {
        columns[k] = lengths[k] > 0 ? b.columns[begins[k]] : 0;
        terms[k] = lengths[k] > 0 ? a.values[first + k] * b.values[begins[k]] : Native<T>{};
      }
      for (int k = 0; k < batch; ++k) columns[k] = sums.find(columns[k]);
      for (int k = 0; k < batch; ++k) {
        if (lengths[k] > 0) sums.values[columns[k]] += terms[k];
        KRYLITH_UNROLL(1)
        for (Index j = team.size; j < lengths[k]; j += team.size) {
          sums.values[sums.find(b.columns[begins[k] + j])] += a.values[first + k] * b.values[begins[k] + j];
        }
        team.sync();
      }
    }
  }

  /// Each lane takes one scalar column of a row of b, and adds three rows of it at a time.
  /// Inner is the height of b's blocks, or 0 for any.
  template <int Inner>
  KRYLITH_INLINE void add_blocks(auto team, Count i, const BlockRow<T>& sums) const {
    constexpr int together = 3;
    const int inner = Inner > 0 ? Inner : a.width, width = b.width, parts = divide_up(a.height, together);
    const BlockRow<T> left = a.row(i);
    if (left.length == 0) return;
    const Count left_stride = Count{left.length} * inner, sum_stride = Count{sums.length} * width;
    BlockRow<T> next = b.row(left.columns[0]);
    for (Index k = 0; k < left.length; ++k) {
      const BlockRow<T> right = next;
      next = b.row(left.columns[smaller(k + 1, left.length - 1)]);  // Fetched early, to hide the wait.
      if (mask && mask[left.begin + k] == 0) continue;
      const std::uint32_t stride = right.length * width;
      for (std::uint32_t task = team.lane; task < stride * parts; task += team.size) {
        const std::uint32_t first = task / stride * together, j = task % stride, block = j / width;
        const int height = smaller<int>(together, a.height - first);
        const Native<T>* factors = left.values + first * left_stride + Count{k} * inner;
        Native<T>* sum =
            sums.values + first * sum_stride + Count{sums.find(right.columns[block])} * width + j % width;
        Native<T> terms[together];
        for (int r = 0; r < together; ++r) terms[r] = r < height ? sum[r * sum_stride] : Native<T>{};
        KRYLITH_UNROLL(3)
        for (int m = 0; m < inner; ++m) {
          const Native<T> value = right.values[m * Count{stride} + j];
          for (int r = 0; r < together; ++r)
            terms[r] += factors[smaller(r, height - 1) * left_stride + m] * value;
        }
        for (int r = 0; r < together; ++r) {
          if (r < height) sum[r * sum_stride] = terms[r];
        }
      }
      team.sync();
    }
  }
};

struct KeyColumns {
  In<std::uint64_t> keys;
  Out<Index> columns;

  KRYLITH_INLINE void operator()(Count k) const { columns[k] = EntryKey::column(keys[k]); }
};

/// Each key names a row of a, and the position of the block that belongs here.
template <class T>
struct TransposeBlocks {
  int lanes;
  BlocksLayout<T> a;
  In<std::uint64_t> keys;
  bool conjugated;
  BlocksLayout<T> transpose;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    const BlockRow<T> row = transpose.row(i);
    const bool scalar = a.height * a.width == 1;
    for (Count j = team.lane; j < Count{row.length} * a.height; j += team.size) {
      const Index k = scalar ? j : j / a.height, r = j - Count{k} * a.height;
      const Count position = EntryKey::position(keys[row.begin + k]);
      const BlockRow<T> source = scalar ? BlockRow<T>{0, 1, 1, nullptr, a.values} : a.row(row.columns[k]);
      for (int c = 0; c < a.width; ++c) {
        const Native<T> value = source(position - source.begin, r, c);
        row(k, c, r) = conjugated ? conjugate(value) : value;
      }
    }
  }
};

/// The scalar pattern of a matrix of blocks. Launched over its scalar rows.
struct ExpandBlocks {
  static constexpr int lanes = 16;
  using Scratch = NoScratch;
  CsrPattern a;
  int height, width;
  Offsets offsets;
  Out<Index> columns;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    const Index block_row = static_cast<Index>(i) / height;
    const Count first = a.offsets[block_row];
    const Index length = (a.offsets[block_row + 1] - first) * width;
    const Count begin = first * height * width + (i - block_row * height) * length;
    for (Index j = team.lane; j < length; j += team.size)
      columns[begin + j] = a.columns[first + j / width] * width + j % width;
    if (team.lane == 0) offsets.set(i + 1, begin + length);
    if (team.lane == 0 && i == 0) offsets.set(0, 0);
  }
};

/// Launched over the rows and the entries of two patterns with as many of each.
struct CountDifferences {
  using Sum = Count;
  CsrPattern a, b;
  Count entries;
  Sum* result;

  KRYLITH_INLINE void operator()(Count k, Sum& differences) const {
    differences +=
        (k < a.rows && a.offsets[k] != b.offsets[k]) || (k < entries && a.columns[k] != b.columns[k]);
  }
};

struct SampleRows {
  Count samples, rows;
  Out<Index> sample;

  KRYLITH_INLINE void operator()(Count s) const { sample[s] = sampled(s, samples, rows); }
};

template <class T>
using SpgemmKernelsOf = List<MultiplyBlocks<T, 4>, MultiplyBlocks<T, 8>, MultiplyBlocks<T, 16>,
                             MultiplyBlocks<T, 32>, TransposeBlocks<T>>;

struct SpgemmKernels : List<UniteShort, UniteLong, CopyDrafts, UniteInBitmap, KeyColumns, ExpandBlocks,
                            CountDifferences, SampleRows, ForEachScalar<SpgemmKernelsOf>> {};

}  // namespace krylith::kernels
