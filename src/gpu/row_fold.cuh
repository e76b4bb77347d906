// The twin of a row fold. A block takes a segment: it loads all its terms side by side into shared memory,
// whatever rows they are in, and then adds up each row. After Greathouse and Daga, CSR-Stream, SC 2014.
#pragma once

#include "krylith/gpu/traversal.cuh"
#include "krylith/kernels/row_fold.hpp"

namespace krylith::gpu {

template <class K>
using TermOf = decltype(std::declval<K>().term(0));

/// This thread's part of the terms from begin to end.
template <class K>
__device__ __forceinline__ TermOf<K> fold_strided(const K& kernel, Count begin, Count end) {
  TermOf<K> total{};
#pragma unroll 8
  for (Count k = begin + threadIdx.x; k < end; k += block_size) total += kernel.term(k);
  return total;
}

/// The entry of a row at which a segment's work starts.
__device__ inline Count entry_at(const SegmentedRows& rows, Count segment, Count row) {
  return smaller(segment * rows.segment_work - row * rows.row_cost, rows.offsets[row + 1]);
}

/// A segment in which no row starts lies inside a long row. This sums such pieces ahead of the main launch.
template <class K>
struct Pieces {
  K kernel;
};

template <class K>
struct PieceTraversal : TraversalDefaults {
  Count count;
  __host__ __device__ Count tasks() const { return count; }

  __device__ void operator()(const auto& pieces, Count s, NoSum) const {
    const K& kernel = pieces.kernel;
    const SegmentedRows& rows = kernel.rows;
    if (rows.segments[s].row != rows.segments[s + 1].row) return;
    const Count row = rows.segments[s].row - 1;
    const TermOf<K> total =
        sum_over_block(fold_strided(kernel, entry_at(rows, s, row), entry_at(rows, s + 1, row)));
    if (threadIdx.x == 0) static_cast<TermOf<K>*>(rows.pieces)[s] = total;
  }
};

template <class K, int Resident>
struct RowFoldTraversal : TraversalDefaults {
  using Term = TermOf<K>;
  static constexpr int per_thread = 8, capacity = per_thread * block_size;
  static constexpr int min_resident_blocks = Resident;
  static constexpr bool even = false;
  Count count;

  RowFoldTraversal(const K& kernel, const Queue& queue) : count(kernel.rows.count) {
    if (kernel.rows.pieces != nullptr) launch_with(Pieces<K>{kernel}, PieceTraversal<K>{{}, count}, queue);
  }
  __host__ __device__ Count tasks() const { return count; }

  /// Skips a place now and then, so that rows of 8 or 16 entries do not all start in one memory bank.
  __device__ static int padded(int k) { return k + k / 16; }

  __device__ void operator()(const K& kernel, Count s, typename K::Sum& sum) const {
    __shared__ Term terms[capacity + capacity / 16];
    const SegmentedRows& rows = kernel.rows;
    const Segment first = rows.segments[s], next = rows.segments[s + 1];
    if (first.row == next.row) return;
    const bool ends_long = next.entry - first.entry > capacity;
    const int row_count = next.row - first.row - ends_long;
    const int entries = (ends_long ? rows.offsets[next.row - 1] : next.entry) - first.entry;

    const int lane_bits =
        row_count > block_size / 2 ? 0 : smaller(5, __clz(larger(row_count, 2) - 1) - __clz(block_size - 1));
    const int lanes = 1 << lane_bits, lane = threadIdx.x & (lanes - 1);
    const auto bounds = [&](int r) {
      return r < row_count ? int2{static_cast<int>(rows.offsets[first.row + r] - first.entry),
                                  static_cast<int>(rows.offsets[first.row + r + 1] - first.entry)}
                           : int2{};
    };
    int2 row_bounds = bounds(threadIdx.x >> lane_bits);

    if (entries > 0) {
      // Loads are clamped and not skipped, so that all of them can be in flight at once.
      Term loaded[per_thread];
#pragma unroll
      for (int j = 0; j < per_thread; ++j)
        loaded[j] = kernel.term(first.entry + smaller<int>(j * block_size + threadIdx.x, entries - 1));
#pragma unroll
      for (int j = 0; j < per_thread; ++j) terms[padded(j * block_size + threadIdx.x)] = loaded[j];
    }
    __syncthreads();
    for (int base = 0; base < row_count; base += block_size >> lane_bits) {
      const int r = base + (threadIdx.x >> lane_bits);
      if (base > 0) row_bounds = bounds(r);
      const Term total =
          sum_stretch([&](int k) { return terms[padded(k)]; }, row_bounds.x, row_bounds.y, lanes);
      if (lane == 0 && r < row_count) kernel(first.row + r, total, sum);
    }
    if (ends_long) fold_long_row(kernel, s, next.row - 1, first.entry + entries, next.entry, sum);
    __syncthreads();
  }

 private:
  __device__ static void fold_long_row(const K& kernel, Count s, Count row, Count begin, Count end,
                                       typename K::Sum& sum) {
    const SegmentedRows& rows = kernel.rows;
    Term total{};
    if (rows.pieces != nullptr) {
      // The row covers the segments before the one in which the next row starts, or all that are left.
      const bool is_last = rows.segments[rows.count].row == row + 1;
      const Count after = is_last ? rows.count : rows.work_before(row + 1) / rows.segment_work;
      for (Count piece = s + 1 + threadIdx.x; piece < after; piece += block_size)
        total += static_cast<const Term*>(rows.pieces)[piece];
      if (after > s + 1) {
        total += fold_strided(kernel, entry_at(rows, after, row), end);
        end = entry_at(rows, s + 1, row);
      }
    }
    total += fold_strided(kernel, begin, end);
    total = sum_over_block(total);
    if (threadIdx.x == 0) kernel(row, total, sum);
  }
};

/// One wave of blocks ends soonest with registers for all its loads; many waves, with more blocks resident.
template <FoldsRows K>
void launch_kernel(const K& kernel, Count /*rows*/, const Queue& queue) {
  constexpr int few = sizeof(TermOf<K>) <= 8 ? 5 : 3, many = sizeof(TermOf<K>) <= 8 ? 6 : 3;
  if (kernel.rows.count <= 8 * queue.multiprocessors)
    return launch_with(kernel, RowFoldTraversal<K, few>(kernel, queue), queue);
  launch_with(kernel, RowFoldTraversal<K, many>(kernel, queue), queue);
}

}  // namespace krylith::gpu
