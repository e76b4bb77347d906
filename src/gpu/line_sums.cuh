// The twins of the sums along and across lines, whose threads read memory side by side.
#pragma once

#include "krylith/gpu/traversal.cuh"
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
    const Count too_short = lines.packed ? k - lines.first_row - begin : 0;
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

/// A block takes a piece of one long line, whose factors lie side by side or are ones. With fixed steps, it
/// needs fewer registers than the general form.
template <class T>
struct AlongLongLines : TraversalDefaults {
  static constexpr int threads = 128, batch = sizeof(T) > 8 ? 4 : 8;
  static constexpr int min_resident_blocks = sizeof(T) == 4 ? 16 : 10;
  Count n;

  __host__ __device__ Count tasks() const { return n; }

  __device__ void operator()(const SumAlong<T>& kernel, Count task, NoSum) const {
    using V = Native<T>;
    const Lines<T>& lines = kernel.lines;
    const Count index = n - 1 - task;
    const Count p = index < lines.count ? 0 : index / lines.count, l = index - p * lines.count;
    const Count begin = p * kernel.piece + threadIdx.x,
                end = smaller((p + 1) * kernel.piece, lines.length(l));
    const V *entry = lines.line(l) + begin, *factor = lines.b + l * lines.b_line_step + begin;
    const bool has_factors = lines.b != nullptr;
    V total{};
#pragma unroll 1
    for (int rest = end - begin; rest > 0; rest -= batch * threads) {
      V entries[batch], factors[batch];
#pragma unroll
      for (int k = 0; k < batch; ++k) {
        entries[k] = k * threads < rest ? entry[k * threads] : V{};
        factors[k] = k * threads < rest && has_factors ? factor[k * threads] : V(1);
      }
#pragma unroll
      for (int k = 0; k < batch; ++k) total += lines.product(entries[k], factors[k]);
      entry += batch * threads, factor += batch * threads;
    }
    total = sum_over_block<threads>(total);
    if (threadIdx.x == 0) kernel.store(index, total);
  }
};

/// A block takes a piece of `Side` neighbouring sums.
template <int Side>
struct ByStrips : TraversalDefaults {
  unsigned strips, pieces;

  ByStrips(Count sums, Count n) : strips(divide_up(sums, Side)), pieces(n / sums) {}
  __host__ __device__ Count tasks() const { return Count{strips} * pieces; }
  __device__ Count piece_of(unsigned task) const { return task / strips; }
  __device__ Count first_of(unsigned task) const { return Count{task % strips} * Side; }
};

/// Turns each tile of the entries in shared memory, so that both they and the factors are read side by side.
template <class T, int Side = (sizeof(T) > 8 ? 32 : 64)>
struct AlongTurnedTiles : ByStrips<Side> {
  static constexpr int step = block_size / Side, each = Side / step,
                       min_resident_blocks = sizeof(T) == 4 ? 4 : 2;
  using ByStrips<Side>::ByStrips;

  __device__ void operator()(const SumAlong<T>& kernel, Count task, NoSum) const {
    using V = Native<T>;
    __shared__ V tile[Side][Side + 1];
    const Lines<T>& lines = kernel.lines;
    const Count p = this->piece_of(task), top = this->first_of(task);
    const Count end = smaller((p + 1) * kernel.piece, lines.width);
    const int near = threadIdx.x % Side, far = threadIdx.x / Side;
    const int height = smaller<Count>(lines.count - top, Side);
    V total{};
    for (Count left = p * kernel.piece; left < end; left += Side) {
      const int width = smaller<Count>(end - left, Side);
      const V* entry = lines.a + (top + far) * lines.stride + left + near;
      const V* factor = lines.b + (left + far) * lines.b_step + top + near;
      V entries[each], factors[each];
#pragma unroll
      for (int k = 0; k < each; ++k, entry += step * lines.stride, factor += step * lines.b_step) {
        entries[k] = far + k * step < height && near < width ? *entry : V{};
        factors[k] = far + k * step < width && near < height ? *factor : V{};
      }
#pragma unroll
      for (int k = 0; k < each; ++k) tile[far + k * step][near] = entries[k];
      __syncthreads();
#pragma unroll
      for (int k = 0; k < each; ++k) total += lines.product(tile[near][far + k * step], factors[k]);
      __syncthreads();
    }
    tile[far][near] = total;
    __syncthreads();
    if (far == 0 && near < height) {
      for (int other = 1; other < step; ++other) total += tile[other][near];
      kernel.store(p * lines.count + top + near, total);
    }
    __syncthreads();
  }
};

/// The warps take turns at the lines, and a lane keeps four sums.
template <class T>
struct AcrossWideStrips : ByStrips<4 * warp_size> {
  static constexpr int columns = 4, rows = 2, warps = block_size / warp_size;
  static constexpr int min_resident_blocks = sizeof(T) > 8 ? 3 : 5;
  using ByStrips::ByStrips;

  __device__ void operator()(const SumAcross<T>& kernel, Count task, NoSum) const {
    using V = Native<T>;
    __shared__ V warp_totals[warps][columns * warp_size];
    const Lines<T>& lines = kernel.lines;
    const int lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
    const Count p = piece_of(task), left = first_of(task), top = p * kernel.piece + warp * rows;
    const int width = smaller<Count>(lines.width - left, columns * warp_size);
    const V *entry = lines.a + top * lines.stride + left + lane, *factor = lines.b + top * lines.b_line_step;
    V totals[columns] = {};
#pragma unroll 1
    for (int below = smaller((p + 1) * kernel.piece, lines.count) - top; below > 0; below -= warps * rows) {
      V entries[rows][columns], factors[rows];
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        factors[r] = r < below && lines.b ? factor[r * lines.b_line_step] : V(1);
#pragma unroll
        for (int c = 0; c < columns; ++c)
          entries[r][c] =
              r < below && c * warp_size + lane < width ? entry[r * lines.stride + c * warp_size] : V{};
      }
#pragma unroll
      for (int r = 0; r < rows; ++r) {
        for (int c = 0; c < columns; ++c) totals[c] += lines.product(entries[r][c], factors[r]);
      }
      entry += warps * rows * lines.stride, factor += warps * rows * lines.b_line_step;
    }
    for (int c = 0; c < columns; ++c) warp_totals[warp][c * warp_size + lane] = totals[c];
    __syncthreads();
    if (threadIdx.x < width) {
      V total{};
      for (const auto& part : warp_totals) total += part[threadIdx.x];
      kernel.store(p * lines.width + left + threadIdx.x, total);
    }
    __syncthreads();
  }
};

template <class T>
void launch_kernel(const SumAlong<T>& kernel, Count n, const Queue& queue) {
  const Lines<T>& lines = kernel.lines;
  if (kernel.goes_by_tiles(lines)) return launch_with(kernel, AlongTurnedTiles<T>(lines.count, n), queue);
  if (kernel.lanes_for(lines) == block_size && (lines.b == nullptr || lines.b_step == 1))
    return launch_with(kernel, AlongLongLines<T>{{}, n}, queue);
  launch_with(kernel, Traversal<SumAlong<T>>(kernel, n, queue), queue);
}

template <class T>
void launch_kernel(const SumAcross<T>& kernel, Count n, const Queue& queue) {
  const Lines<T>& lines = kernel.lines;
  if (kernel.goes_by_tiles(lines)) return launch_with(kernel, AcrossWideStrips<T>(lines.width, n), queue);
  launch_with(kernel, Traversal<SumAcross<T>>(kernel, n, queue), queue);
}

}  // namespace krylith::gpu
