// The twins of the products whose plain form, one thread a row, would waste bandwidth.
#pragma once

#include "krylith/gpu/traversal.cuh"
#include "krylith/kernels/product.hpp"

namespace krylith::gpu {

/// What one of `lanes` neighbouring lanes adds to the product of row i.
template <bool ByRows = true, class T>
__device__ __forceinline__ Native<T> lane_product(const DenseLayout<T>& a, Count i, In<T> x, int lane,
                                                  int lanes) {
  Native<T> product{};
  const Native<T>* row = a.values + i * a.row_stride;
  const Count step = ByRows ? 1 : a.column_stride;
  constexpr int batch = 64 / sizeof(T);
  Count j = lane;
  for (; j + (batch - 1) * lanes < a.cols; j += batch * lanes) {
    Native<T> values[batch];
#pragma unroll
    for (int k = 0; k < batch; ++k) values[k] = load_once(row + (j + k * lanes) * step);
#pragma unroll
    for (int k = 0; k < batch; ++k) product += values[k] * x[j + k * lanes];
  }
  for (; j < a.cols; j += lanes) product += load_once(row + j * step) * x[j];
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
int lanes_for(const DenseLayout<T>& a) {
  if (a.cols >= 2048) return block_size;
  return a.cols >= 128 ? warp_size : a.cols >= 16 ? 8 : a.cols >= 4 ? 4 : 1;
}

template <class T>
int lanes_for(const BcsrLayout<T>& a) {
  return a.size <= 3 ? 2 : a.size <= 8 ? 4 : 16;
}

/// Several lanes a row, which read its values side by side.
template <class Layout>
requires requires(const Layout& a) { lanes_for(a); }
struct Traversal<Product<Layout>> : TraversalDefaults {
  using K = Product<Layout>;
  static constexpr bool even = false;
  Count n;
  int lanes;
  Count count;

  Traversal(const K& kernel, Count n, const Queue&)
      : n(n), lanes(lanes_for(kernel.a)), count(divide_up(n, block_size / lanes)) {}
  __host__ __device__ Count tasks() const { return count; }

  __device__ void operator()(const K& kernel, Count task, typename K::Sum& sum) const {
    const Count i = (task * block_size + threadIdx.x) >> (__ffs(lanes) - 1);
    const int lane = threadIdx.x & (lanes - 1);
    auto product = i < n ? lane_product(kernel.a, i, kernel.x, lane, lanes) : Native<typename K::T>{};
    product = lanes == block_size ? sum_over_block(product) : sum_over_lanes(product, lanes);
    if (lane == 0 && i < n) kernel.out(Element{i}, product, sum);
  }
};

/// For a matrix stored by columns: neighbouring threads take neighbouring rows.
template <class T>
struct DownColumns : TraversalDefaults {
  using K = Product<DenseLayout<T>>;
  static constexpr bool even = false;
  Count n;
  int lanes = 1;  ///< For each row

  DownColumns(const K& kernel, Count n) : n(n) {
    while (lanes < warp_size && lanes * 16 < kernel.a.cols && n * lanes < 1 << 18) lanes *= 2;
  }
  __host__ __device__ Count tasks() const { return divide_up(n * lanes, block_size); }

  __device__ void operator()(const K& kernel, Count task, typename K::Sum& sum) const {
    __shared__ Native<T> products[block_size];
    const int height = block_size / lanes, lane = threadIdx.x / height;
    const Count i = task * height + threadIdx.x % height;
    if (i < n) products[threadIdx.x] = lane_product<false>(kernel.a, i, kernel.x, lane, lanes);
    __syncthreads();
    if (lane == 0 && i < n) {
      Native<T> product{};
      for (int k = threadIdx.x; k < block_size; k += height) product += products[k];
      kernel.out(Element{i}, product, sum);
    }
    __syncthreads();
  }
};

template <class T>
void launch_kernel(const Product<DenseLayout<T>>& kernel, Count n, const Queue& queue) {
  if (kernel.a.column_stride != 1) return launch_with(kernel, DownColumns<T>(kernel, n), queue);
  launch_with(kernel, Traversal<Product<DenseLayout<T>>>(kernel, n, queue), queue);
}

}  // namespace krylith::gpu
