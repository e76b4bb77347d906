// The product of two sparse matrices, row by row (Gustavson, ACM TOMS 4, 1978): first its pattern, then
// its values. Entries of the left matrix whose byte in `mask` is zero are left out; a null mask keeps all.
#pragma once

#include "krylith/kernels/blocks.hpp"

namespace krylith::kernels {

/// Row i of the product's pattern is the union of the rows of b that row i of a names. A first launch
/// counts, and a second lists.
struct RowUnions {
  CsrPattern a;
  In<std::uint8_t> mask;
  CsrPattern b;
  Index cols;
  In<Index> rows;      ///< Those to do; null for all
  Out<Index> lengths;  ///< When counting
  Offsets offsets;     ///< When listing
  Out<Index> columns;
  Out<Index> deferred;  ///< The number of rows that were too long to count, and then those rows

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

/// For unions of up to 3/4 of 2^Bits columns, in a hash table.
template <int Lanes, int Bits>
struct UniteInTable : RowUnions {
  static constexpr int lanes = Lanes, size = 1 << Bits, capacity = size * 3 / 4;
  static_assert(capacity + lanes < size);
  struct Scratch {
    Index table[size], found[capacity], count;
  };

  KRYLITH_INLINE void operator()(auto team, Count task) const {
    const Index i = rows ? rows[task] : task;
    if (columns && offsets[i + 1] - offsets[i] > capacity) return;
    auto& [table, found, count] = team.scratch;
    for (int place = team.lane; place < size; place += team.size) table[place] = -1;
    if (team.lane == 0) count = 0;
    team.sync();
    for_each_term(i, team.lane, team.size, [&, &scratch = team.scratch](Index column) {
      for (int place = static_cast<std::uint32_t>(column) * 0x9e3779b1U >> (32 - Bits);;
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
    if (columns) {
      for (int k = team.lane; k < count; k += team.size) {
        int rank = 0;
        for (int other = 0; other < count; ++other) rank += found[other] < found[k];
        columns[offsets[i] + rank] = found[k];
      }
    } else if (team.lane == 0) {
      lengths[i] = count;
      if (count > capacity) deferred[1 + atomic_add(deferred[0], 1)] = i;
    }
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
    }
    if (!columns && team.lane == 0) lengths[i] = length;
  }
};

using UniteShort = UniteInTable<4, 5>;
using UniteLong = UniteInTable<16, 8>;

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
    const auto find = [&](Index column) { return sums.find(column); };
    with_shape([&]<int Height, int Inner>() { add_terms<Height, Inner>(team, i, sums, find); });
    for (Count k = team.lane; k < size && size <= cached_values; k += team.size)
      result.values[k] = sums.values[k];
  }

  /// Calls work<Height, Inner>() with the shape of a's blocks if that is a common one, and else with zeros.
  KRYLITH_INLINE void with_shape(auto work) const {
    if constexpr (!scalar && !is_complex<T>) {
      if (a.height == 3 && a.width == 3) return work.template operator()<3, 3>();
      if (a.height == 6 && a.width == 3) return work.template operator()<6, 3>();
      if (a.height == 6 && a.width == 6) return work.template operator()<6, 6>();
    }
    work.template operator()<scalar, scalar>();
  }

  template <int Height, int Inner>
  KRYLITH_INLINE void add_terms(auto team, Count i, const BlockRow<T>& sums, auto find) const {
    const int height = Height > 0 ? Height : a.height, inner = Inner > 0 ? Inner : a.width,
              width = scalar ? 1 : b.width;
    const BlockRow<T> left = a.row(i);
    if (left.length == 0) return;
    BlockRow<T> next = b.row(left.columns[0]);
    for (Index k = 0; k < left.length; ++k) {
      const BlockRow<T> right = next;
      next = b.row(left.columns[smaller(k + 1, left.length - 1)]);  // Fetched early, to hide the wait.
      if (mask && mask[left.begin + k] == 0) continue;
      const Count right_stride = Count{right.length} * width, sum_stride = Count{sums.length} * width;
      const Native<T>* factors = left.values + Count{k} * inner;
      // Each lane takes one scalar column of the right row.
      for (Count j = team.lane; j < right_stride; j += team.size) {
        const Index block = static_cast<std::uint32_t>(j) / width;
        Native<T>* sum = sums.values + (find(right.columns[block]) - block) * Count{width} + j;
        Native<T> terms[Height > 0 ? Height : 1] = {};
        for (int r = 0; r < height; ++r) {
          Native<T>& term = terms[Height > 0 ? r : 0];
          for (int m = 0; m < inner; ++m)
            term += factors[Count{r} * left.length * inner + m] * right.values[m * right_stride + j];
          if constexpr (Height == 0) sum[r * sum_stride] += term, term = Native<T>{};
        }
        for (int r = 0; r < Height; ++r) terms[r] += sum[r * sum_stride];
        for (int r = 0; r < Height; ++r) sum[r * sum_stride] = terms[r];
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
  static constexpr int lanes = 16;
  using Scratch = NoScratch;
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
using SpgemmKernelsOf =
    List<MultiplyBlocks<T, 4>, MultiplyBlocks<T, 16>, MultiplyBlocks<T, 32>, TransposeBlocks<T>>;

struct SpgemmKernels : List<UniteShort, UniteLong, UniteInBitmap, KeyColumns, ExpandBlocks, CountDifferences,
                            SampleRows, ForEachScalar<SpgemmKernelsOf>> {};

}  // namespace krylith::kernels
