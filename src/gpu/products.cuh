// The twins of the products whose plain form, one thread a row, would waste bandwidth.
#pragma once

#include "krylith/gpu/traversal.cuh"
#include "krylith/kernels/product.hpp"

namespace krylith::gpu {

/// One thread a row still, but with the loads of eight diagonals in flight before any is tested.
template <class T>
struct Traversal<Product<StencilLayout<T>>> : TraversalDefaults {
  using K = Product<StencilLayout<T>>;
  static constexpr int min_resident_blocks = sizeof(T) <= 8 ? 5 : 3;
  Count n;

  Traversal(const K&, Count n, const Queue&) : n(n) {}
  __host__ __device__ Count tasks() const { return divide_up(n, block_size); }

  __device__ void operator()(const K& kernel, Count task, typename K::Sum& sum) const {
    const StencilLayout<T>& a = kernel.a;
    const unsigned i = task * block_size + threadIdx.x;
    if (i >= n) return;
    Native<T> product{};
#pragma unroll
    for (int first = 0; first < a.max_diagonals; first += 8) {
      if (first >= a.count) break;
      const unsigned present = a.present[first / 8 * n + i];
      Native<T> values[8], x[8];
#pragma unroll
      for (int d = 0; d < 8; ++d) {
        const auto& diagonal = a.diagonals[first + d];
        const unsigned column = i + diagonal.offset;
        const bool inside = first + d < a.count && column < a.cols;
        x[d] = inside ? kernel.x[column] : Native<T>{};
        values[d] = inside && diagonal.values ? diagonal.values[i + diagonal.shift] : diagonal.constant;
      }
#pragma unroll
      for (int d = 0; d < 8; ++d) {
        if (present >> d & 1) product += values[d] * x[d];
      }
    }
    kernel.out(Element{i}, product, sum);
  }
};

/// A block a tile: its entries of x go to shared memory, and each warp streams slices past them.
template <class T, int Size>
struct Traversal<Product<TileLayout<T, Size>>> : TraversalDefaults {
  using Layout = TileLayout<T, Size>;
  using K = Product<Layout>;
  static constexpr int min_resident_blocks = sizeof(T) > 8 ? 3 : Size == 1 ? 8 : 4;
  static constexpr bool even = false;
  Count count;

  Traversal(const K& kernel, Count, const Queue&)
      : count(divide_up(kernel.a.block_rows, Layout::tile_rows)) {}
  __host__ __device__ Count tasks() const { return count; }
  static std::size_t shared_bytes(const K& kernel) { return kernel.a.widest * Size * sizeof(T); }

  __device__ void operator()(const K& kernel, Count tile, typename K::Sum& sum) const {
    extern __shared__ double2 dynamic_memory[];
    __shared__ Native<T> by_slot[Layout::tile_rows * Size];
    auto* near = reinterpret_cast<Native<T>*>(dynamic_memory);
    const Layout& a = kernel.a;
    const Index* columns = a.columns + tile * Layout::max_columns;
    const int staged = a.column_counts[tile] * Size;
#pragma unroll 4
    for (int k = threadIdx.x; k < staged; k += block_size) {
      near[k] = k < Size ? Native<T>{} : kernel.x[columns[k / Size] * Size + k % Size];
    }
    __syncthreads();

    const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
    for (int round = 0; round < Layout::slices / warps; ++round) {
      // Slices get shorter, so warps take them to and fro.
      const int slice = round * warps + (round % 2 == 0 ? warp : warps - 1 - warp);
      const Count first = a.slice_offsets[tile * Layout::slices + slice];
      const int steps = a.slice_offsets[tile * Layout::slices + slice + 1] - first;
      const std::uint16_t* names = a.names + first * warp_size + lane;
      const Native<T>* values = a.values + a.value_index(first, 0, 0, lane);
      Native<T> products[Size] = {};
#pragma unroll(Size == 1 ? 4 : 2)
      for (int step = 0; step < steps; ++step) {
        const Native<T>* x = near + load_once(names + step * warp_size) * Size;
#pragma unroll
        for (int c = 0; c < Size; ++c) {
#pragma unroll
          for (int r = 0; r < Size; ++r)
            products[r] += load_once(values + a.value_index(step, r, c, 0)) * x[c];
        }
      }
      for (int r = 0; r < Size; ++r) by_slot[(slice * warp_size + lane) * Size + r] = products[r];
    }
    __syncthreads();

#pragma unroll
    for (int k = threadIdx.x; k < Layout::tile_rows * Size; k += block_size) {
      const Count block_row = tile * Layout::tile_rows + k / Size;
      if (block_row < a.block_rows) {
        kernel.out(Element{tile * Layout::tile_rows * Size + k},
                   by_slot[a.slots[block_row] * Size + k % Size], sum);
      }
    }
  }
};

/// What one of `lanes` neighbouring lanes adds to the product of row i.
template <class T>
__device__ __forceinline__ Native<T> lane_product(const DenseLayout<T>& a, Count i, In<T> x, int lane,
                                                  int lanes) {
  Native<T> product{};
#pragma unroll 8
  for (Count j = lane; j < a.cols; j += lanes) product += load_once(a.values + i * a.cols + j) * x[j];
  return product;
}

template <class T>
__device__ __forceinline__ Native<T> lane_product(const BcsrLayout<T>& a, Count i, In<T> x, int lane,
                                                  int lanes) {
  const unsigned size = a.size, block_row = static_cast<unsigned>(i) / size, r = i - block_row * size;
  const Count first = a.offsets[block_row];
  const int length = (a.offsets[block_row + 1] - first) * size;
  const Index* columns = a.columns + first;
  const Native<T>* values = a.values + (first * size + r) * size;
  const unsigned block_step = lanes / size, column_step = lanes % size;
  unsigned block = lane / size, c = lane % size;
  Native<T> product{};
#pragma unroll 4
  for (int k = lane; k < length; k += lanes) {
    const unsigned column = columns[block] * size + c;
    const Native<T> value = values[Count{block} * size * size + c],
                    factor = x[smaller<unsigned>(column, a.cols - 1)];
    if (column < a.cols) product += value * factor;
    block += block_step, c += column_step;
    if (c >= size) ++block, c -= size;
  }
  return product;
}

template <class T>
int lanes_for(const DenseLayout<T>& a, Count rows, const Queue& queue) {
  if (a.cols >= 2048 && rows < Count{256} * queue.multiprocessors) return block_size;
  return a.cols >= 128 ? warp_size : a.cols >= 16 ? 8 : a.cols >= 4 ? 4 : 1;
}

template <class T>
int lanes_for(const BcsrLayout<T>& a, Count, const Queue&) {
  static const int forced = knob("KBLANES", 0);
  if (forced) return forced;
  return a.size <= 4 ? 4 : a.size <= 8 ? 8 : 16;
}

/// Several lanes a row, which read its values side by side.
template <class Layout>
requires requires(const Layout& a, const Queue& queue) { lanes_for(a, 0, queue); }
struct Traversal<Product<Layout>> : TraversalDefaults {
  using K = Product<Layout>;
  static constexpr bool even = false;
  Count n;
  int lanes;
  Count count;

  Traversal(const K& kernel, Count n, const Queue& queue)
      : n(n), lanes(lanes_for(kernel.a, n, queue)), count(divide_up(n, block_size / lanes)) {}
  __host__ __device__ Count tasks() const { return count; }

  __device__ void operator()(const K& kernel, Count task, typename K::Sum& sum) const {
    const Count i = (task * block_size + threadIdx.x) >> (__ffs(lanes) - 1);
    const int lane = threadIdx.x & (lanes - 1);
    auto product = i < n ? lane_product(kernel.a, i, kernel.x, lane, lanes) : Native<typename K::T>{};
    product = lanes == block_size ? sum_over_block(product) : sum_over_lanes(product, lanes);
    if (lane == 0 && i < n) kernel.out(Element{i}, product, sum);
  }
};

}  // namespace krylith::gpu
