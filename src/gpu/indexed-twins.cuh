// The twins of the sums along and across lines, whose threads read memory side by side.
#pragma once

#include "krylith/gpu/elementwise-twins.cuh"
#include "krylith/kernels/vectors/line_sums.hpp"

namespace krylith::gpu {

/// The sum of `count` terms from (l, k) on, each `down` lines and `along` entries after the last.
/// Addresses are stepped, as working each out afresh would take longer than the loads.
template <class T>
__device__ __forceinline__ Native<T> sum_walk(const Lines<T>& lines, Count l, Count k, int down, int along,
                                              int count) {
  using V = Native<T>;
  constexpr int batch = 64 / sizeof(T);
  const V *entry = lines.line(l) + k, *factor = lines.b + l * lines.b_line_step + k * lines.b_step;
  Count step = lines.line(l + down) - lines.line(l) + along;
  const int growth = lines.packed ? down * down : 0;
  const Count factor_step = down * lines.b_line_step + along * lines.b_step;
  const bool has_factors = lines.b != nullptr;
  V total{};
  for (; count > 0; count -= batch) {
    V entries[batch], factors[batch];
#pragma unroll
    for (int j = 0; j < batch; ++j) {
      entries[j] = j < count ? *entry : V{};
      factors[j] = j < count && has_factors ? *factor : V(1);
      entry += step, step += growth, factor += factor_step;
    }
#pragma unroll
    for (int j = 0; j < batch; ++j) total += lines.product(entries[j], factors[j]);
  }
  return total;
}

/// A few neighbouring lanes, or a whole block, share each piece of a line.
template <class T>
struct Traversal<SumAlong<T>> : TraversalDefaults {
  static constexpr int min_resident_blocks = 4;
  Count n;
  int lanes;

  Traversal(const SumAlong<T>& kernel, Count n, const Queue&) : n(n), lanes(kernel.lanes_for(kernel.lines)) {}
  __host__ __device__ Count tasks() const { return divide_up(n * lanes, block_size); }

  __device__ void operator()(const SumAlong<T>& kernel, Count task, NoSum) const {
    const Lines<T>& lines = kernel.lines;
    const int shift = __ffs(lanes) - 1, lane = threadIdx.x & (lanes - 1);
    // Backwards, so that the longest rows of a triangle start first.
    const Count index = n - 1 - ((task * block_size + threadIdx.x) >> shift);
    Native<T> total{};
    if (index >= 0) {
      const Count p = index < lines.count ? 0 : index / lines.count, l = index - p * lines.count;
      const Count begin = p * kernel.piece + lane, end = smaller((p + 1) * kernel.piece, lines.length(l));
      total = sum_walk(lines, l, begin, 0, lanes, (end - begin + lanes - 1) >> shift);
    }
    total = lanes == block_size ? sum_over_block(total) : sum_over_lanes(total, lanes);
    if (lane == 0 && index >= 0) kernel.store(index, total);
  }
};

/// A block takes one piece of up to a warp of neighbouring sums, and deals its lines out to its threads.
template <class T>
struct Traversal<SumAcross<T>> : TraversalDefaults {
  static constexpr int min_resident_blocks = 4;
  int columns = 1;
  Count strips, count;

  Traversal(const SumAcross<T>& kernel, Count n, const Queue&) {
    const Count width = kernel.lines.width;
    while (columns < smaller<Count>(width, warp_size)) columns *= 2;
    strips = divide_up(width, columns);
    count = n / width * strips;
  }
  __host__ __device__ Count tasks() const { return count; }

  __device__ void operator()(const SumAcross<T>& kernel, Count task, NoSum) const {
    __shared__ Native<T> totals[block_size];
    const Lines<T>& lines = kernel.lines;
    const int down = block_size / columns, shift = __ffs(down) - 1;
    const Count p = task / strips, k = (task - p * strips) * columns + threadIdx.x % columns;
    const Count end = k < lines.width ? smaller((p + 1) * kernel.piece, lines.count) : 0;
    Count begin = p * kernel.piece + threadIdx.x / columns;
    // In a triangle, the first lines end too soon.
    const Count too_short = lines.packed ? k + lines.skips_diagonal - lines.first_row - begin : 0;
    if (too_short > 0) begin += (too_short + down - 1) >> shift << shift;
    totals[threadIdx.x] = sum_walk(lines, begin, k, down, 0, (end - begin + down - 1) >> shift);
    for (int half = block_size / 2; half >= columns; half /= 2) {
      __syncthreads();
      if (threadIdx.x < half) totals[threadIdx.x] += totals[threadIdx.x + half];
    }
    if (threadIdx.x < columns && k < lines.width) kernel.store(p * lines.width + k, totals[threadIdx.x]);
    __syncthreads();
  }
};

}  // namespace krylith::gpu
