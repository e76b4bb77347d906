// The twin of the packed products. A block reads one square tile of the triangle, and sums it both along its
// rows and down its columns, so a symmetric matrix is read once.
#pragma once

#include "krylith/gpu/lanes.cuh"
#include "krylith/gpu/traversal.cuh"
#include "krylith/kernels/vectors/packed.hpp"

namespace krylith::gpu {

template <class T>
struct Traversal<PackedTiles<T>> : TraversalDefaults {
  using V = Native<T>;
  using Tiles = PackedTiles<T>;
  static constexpr int side = Tiles::side, warps = block_size / warp_size,
                       min_resident_blocks = sizeof(T) == 4 ? 5 : 4;
  /// A lane loads so many rows of so many columns at once.
  static constexpr int rows = sizeof(T) == 8 ? 8 : 4, columns = side / warp_size;
  Count count;

  Traversal(const Tiles& tiles, Count, const Queue&) : count(triangle(divide_up(tiles.n, side))) {}
  __host__ __device__ Count tasks() const { return count; }

  __device__ void operator()(const Tiles& tiles, Count task, NoSum) const {
    __shared__ V row_sums[side], column_sums[warps][side];
    const Count down = (std::sqrt(8.0 * task + 1) - 1) / 2, across = task - triangle(down);
    const Count top = down * side, left = across * side;
    const int height = smaller<Count>(side, tiles.n - top), k = threadIdx.x;
    if (down == across || height < side) {
      sum_tile<true>(tiles, top, left, height, row_sums, column_sums[k / warp_size]);
    } else {
      sum_tile<false>(tiles, top, left, side, row_sums, column_sums[k / warp_size]);
    }
    __syncthreads();
    V mirrored{};
    for (int warp = 0; warp < warps && k < side; ++warp) mirrored += column_sums[warp][k];
    if (k < height)
      tiles.store(across * tiles.n + top + k, down == across ? row_sums[k] + mirrored : row_sums[k]);
    if (k < side && down != across) tiles.store(down * tiles.n + left + k, mirrored);
  }

 private:
  template <bool AtEdge>
  __device__ __forceinline__ static void sum_tile(const Tiles& tiles, Count top, Count left, int height,
                                                  V* row_sums, V* column_sums) {
    const int lane = threadIdx.x % warp_size, to_diagonal = smaller<Count>(top - left, side) - lane;
    // Whether the lane's entry in a row and column lies at least `gap` to the left of the diagonal.
    const auto is_stored = [&](int row, int c, int gap = 0) {
      return !AtEdge || (row < height && c * warp_size + gap <= to_diagonal + row);
    };
    V factors[columns], mirrored[columns] = {};
#pragma unroll
    for (int c = 0; c < columns; ++c)
      factors[c] = is_stored(height - 1, c) ? tiles.x[left + c * warp_size + lane] : V{};
#pragma unroll 1
    for (int first = threadIdx.x / warp_size * rows; first < height; first += warps * rows) {
      V entries[rows][columns], row_factors[rows], sums[rows] = {};
      const V* line = tiles.a + triangle(top + first) + left + lane;
#pragma unroll
      for (int r = 0; r < rows; line += top + first + ++r) {
        row_factors[r] = !AtEdge || first + r < height ? tiles.x[top + first + r] : V{};
#pragma unroll
        for (int c = 0; c < columns; ++c) entries[r][c] = is_stored(first + r, c) ? line[c * warp_size] : V{};
      }
#pragma unroll
      for (int r = 0; r < rows; ++r) {
#pragma unroll
        for (int c = 0; c < columns; ++c) {
          if (is_stored(first + r, c))
            sums[r] += conjugate_if(tiles.conjugates_lower, entries[r][c]) * factors[c];
          if (is_stored(first + r, c, tiles.has_lower))
            mirrored[c] += conjugate_if(tiles.conjugates_upper, entries[r][c]) * row_factors[r];
        }
      }
      const V sum = tiles.has_lower ? sum_each_over_warp(sums) : V{};
      if (lane % (warp_size / rows) == 0) row_sums[first + lane / (warp_size / rows)] = sum;
    }
#pragma unroll
    for (int c = 0; c < columns; ++c) column_sums[c * warp_size + lane] = mirrored[c];
  }
};

}  // namespace krylith::gpu
