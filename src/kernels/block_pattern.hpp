// Kernels that find the square blocks in a sparse pattern with sorted rows.
#pragma once

#include "krylith/kernels/pattern.hpp"

namespace krylith::kernels {

inline constexpr int max_block_size = 32;

/// Walks the blocks of one block row from left to right, by merging its sorted rows.
/// The block size is Size, or given at run time if Size is 0.
template <int Size>
class BlockWalk {
 public:
  KRYLITH_INLINE BlockWalk(const CsrPattern& a, Count block_row, int size = Size)
      : columns_(a.columns), size_(size) {
    for (int r = 0; r < this->size(); ++r) {
      next_[r] = a.offsets[smaller<Count>(block_row * this->size() + r, a.rows)];
      end_[r] = a.offsets[smaller<Count>(block_row * this->size() + r + 1, a.rows)];
    }
  }

  /// The next block column, or -1 when there is none. Calls visit(row in block, column in block, entry).
  template <class Visit>
  KRYLITH_INLINE Index next(Visit visit) {
    Index leftmost = max_index;
    for (int r = 0; r < size(); ++r) {
      if (next_[r] < end_[r]) leftmost = smaller(leftmost, columns_[next_[r]]);
    }
    if (leftmost == max_index) return -1;
    const Index block = leftmost / size(), first = block * size();
    for (int r = 0; r < size(); ++r) {
      for (Count& k = next_[r]; k < end_[r] && columns_[k] - first < size(); ++k)
        visit(r, columns_[k] - first, k);
    }
    return block;
  }
  KRYLITH_INLINE Index next() {
    return next([](int, int, Count) {});
  }

 private:
  KRYLITH_INLINE int size() const { return Size > 0 ? Size : size_; }

  const Index* columns_;
  int size_;
  Count next_[Size > 0 ? Size : max_block_size], end_[Size > 0 ? Size : max_block_size];
};

/// Calls work with a walk whose loops are unrolled, if the block size is a common one.
template <class Work>
KRYLITH_INLINE void with_block_walk(const CsrPattern& a, Count block_row, int size, Work work) {
  switch (size) {
    case 2: return work(BlockWalk<2>(a, block_row));
    case 3: return work(BlockWalk<3>(a, block_row));
    default: return work(BlockWalk<0>(a, block_row, size));
  }
}

struct CountBlocks {
  CsrPattern a;
  int size;
  Out<Index> counts;

  KRYLITH_INLINE void operator()(Count block_row) const {
    with_block_walk(a, block_row, size, [&](auto walk) {
      Index blocks = 0;
      while (walk.next() >= 0) ++blocks;
      counts[block_row] = blocks;
    });
  }
};

struct ListBlocks {
  CsrPattern a;
  int size;
  Offsets offsets;
  Out<Index> columns;

  KRYLITH_INLINE void operator()(Count block_row) const {
    with_block_walk(a, block_row, size, [&](auto walk) {
      for (Count k = offsets[block_row], end = offsets[block_row + 1]; k < end; ++k) columns[k] = walk.next();
    });
  }
};

/// Lists the blocks on the guess that all are full, which needs no merging, and says if that was wrong.
struct ListFullBlocks {
  static constexpr int lanes = 16;
  using Scratch = NoScratch;
  CsrPattern a;
  int size;
  Offsets offsets;
  Out<Index> columns, not_full;

  KRYLITH_INLINE void operator()(auto team, Count block_row) const {
    const Count begin = a.offsets[block_row * size], first = begin / (size * size);
    const Index length = a.offsets[block_row * size + 1] - begin, blocks = length / size;
    bool full = first * size * size == begin && blocks * size == length;
    for (int r = 2; r <= size; ++r) full &= a.offsets[block_row * size + r] == begin + Count{r} * length;
    for (Index k = team.lane; k < blocks && full; k += team.size) {
      const Index* block = a.columns + begin + k * size;
      const Index column = columns[first + k] = block[0] / size;
      // Columns rise, so the ends of a block's row vouch for what lies between.
      for (Count r = 0; r < size; ++r)
        full &=
            block[r * length] == column * size && block[r * length + size - 1] == column * size + size - 1;
    }
    if (!full) raise(*not_full);
    if (team.lane == 0) offsets.set(block_row + 1, first + blocks);
    if (team.lane == 0 && block_row == 0) offsets.set(0, 0);
  }
};

/// The entries in the first few blocks of sampled block rows, and those blocks: a group for each size from 2.
struct SampleBlockFill {
  using Sum = Sums<Count, 2>;
  CsrPattern a;
  int groups;
  Count samples;
  Sum* fills;
  int size = 0;

  KRYLITH_INLINE bool prepare(int group) {
    size = 2 + group;
    return true;
  }

  KRYLITH_INLINE void operator()(Count s, Sum& sum) const {
    const Count block_rows = divide_up(a.rows, size);
    if (s >= block_rows) return;
    with_block_walk(a, sampled(s, samples, block_rows), size, [&](auto walk) {
      for (int blocks = 0; blocks < 8 && walk.next([&](int, int, Count) { ++sum[0]; }) >= 0; ++blocks)
        ++sum[1];
    });
  }

  KRYLITH_INLINE void finish(const Sum& sum) const { fills[size - 2] = sum; }
};

}  // namespace krylith::kernels
