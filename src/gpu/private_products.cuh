// The twins of the private layouts' products. Each keeps as many loads in flight as it can.
#pragma once

#include "krylith/gpu/traversal.cuh"
#include "krylith/kernels/product.hpp"

namespace krylith::gpu {

/// One thread a row still, but with the loads of eight diagonals in flight before any is tested.
template <class T>
struct Traversal<Product<StencilLayout<T>>> : TraversalDefaults {
  using K = Product<StencilLayout<T>>;
  static constexpr int min_resident_blocks = sizeof(T) == 4 ? 8 : sizeof(T) == 8 ? 5 : 2;
  unsigned n;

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
      const unsigned present = a.present[first / 8 * Count{n} + i];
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
  static constexpr int batch = is_complex<T> ? 4 : Size == 1 ? 16 : 2;  ///< Steps in flight
  static constexpr int min_resident_blocks = is_complex<T> ? 3 : 4;
  static constexpr int max_shared_bytes = Layout::max_columns * Size * sizeof(T);
  static constexpr bool even = false;
  Count count;

  Traversal(const K& kernel, Count, const Queue&)
      : count(divide_up(kernel.a.block_rows, Layout::tile_rows)) {}
  __host__ __device__ Count tasks() const { return count; }
  static std::size_t shared_bytes(const K& kernel) { return kernel.a.widest * Size * sizeof(T); }

  __device__ void operator()(const K& kernel, Count tile, typename K::Sum& sum) const {
    constexpr int warps = threads / warp_size, outputs = Layout::tile_rows * Size / threads;
    extern __shared__ double2 dynamic_memory[];
    __shared__ Native<T> by_slot[Layout::tile_rows * Size];
    auto* near = reinterpret_cast<Native<T>*>(dynamic_memory);
    const Layout& a = kernel.a;
    const int warp = threadIdx.x / warp_size, lane = threadIdx.x % warp_size;
    const Count tile_start = a.slice_offsets[tile * Layout::slices];
    const int slice_start = a.slice_offsets[tile * Layout::slices + lane % Layout::slices] - tile_start;
    const int slice_end = a.slice_offsets[tile * Layout::slices + lane % Layout::slices + 1] - tile_start;
    stage(kernel, tile, near);
    __syncthreads();

    for (int round = 0; round < Layout::slices / warps; ++round) {
      // Slices get shorter, so warps take them to and fro.
      const int slice = round * warps + (round % 2 == 0 ? warp : warps - 1 - warp);
      const int start = __shfl_sync(~0U, slice_start, slice),
                steps = __shfl_sync(~0U, slice_end, slice) - start;
      const std::uint16_t* names = a.names + (tile_start + start) * warp_size + lane;
      const Native<T>* values = a.values + a.value_index(tile_start + start, 0, 0, lane);
      Native<T> products[Size] = {};
      for (int left = steps; left > 0;
           left -= batch, names += batch * warp_size, values += a.value_index(batch, 0, 0, 0)) {
        int name[batch];
        Native<T> block[batch][Size * Size];
#pragma unroll
        for (int step = 0; step < batch; ++step) {
          name[step] = step < left ? load_once(names + step * warp_size) : 0;
#pragma unroll
          for (int k = 0; k < Size * Size; ++k)
            block[step][k] =
                step < left ? load_once(values + (step * Size * Size + k) * warp_size) : Native<T>{};
        }
#pragma unroll
        for (int step = 0; step < batch; ++step) {
#pragma unroll
          for (int k = 0; k < Size * Size; ++k)
            products[k % Size] += block[step][k] * near[name[step] * Size + k / Size];
        }
      }
      for (int r = 0; r < Size; ++r) by_slot[(slice * warp_size + lane) * Size + r] = products[r];
    }

    const Count first_row = tile * Layout::tile_rows * Size + threadIdx.x,
                last_row = Count{a.block_rows} * Size - 1;
    int places[outputs];
#pragma unroll
    for (int k = 0; k < outputs; ++k) {
      const int row = k * threads + threadIdx.x;
      places[k] = a.slots[tile * Layout::tile_rows + row / Size] * Size + row % Size;
    }
    __syncthreads();
    decltype(kernel.out.fetch(Element{})) terms[outputs];
#pragma unroll
    for (int k = 0; k < outputs; ++k)
      terms[k] = kernel.out.fetch(Element{smaller<Count>(first_row + k * threads, last_row)});
#pragma unroll
    for (int k = 0; k < outputs; ++k) {
      if (first_row + k * threads <= last_row)
        kernel.out(Element{first_row + k * threads}, terms[k], by_slot[places[k]], sum);
    }
  }

 private:
  __device__ static void stage(const K& kernel, Count tile, Native<T>* near) {
    constexpr int gathers = 5;
    const Index* columns = kernel.a.columns + tile * kernel.a.widest;
    const int staged = kernel.a.column_counts[tile] * Size;
    if (threadIdx.x < Size) near[threadIdx.x] = Native<T>{};
    for (int first = Size + threadIdx.x; first < staged; first += gathers * threads) {
      Native<T> x[gathers];
#pragma unroll
      for (int j = 0; j < gathers; ++j) {
        const int k = smaller(first + j * threads, staged - 1);
        x[j] = kernel.x[columns[k / Size] * Size + k % Size];
      }
#pragma unroll
      for (int j = 0; j < gathers; ++j) {
        if (first + j * threads < staged) near[first + j * threads] = x[j];
      }
    }
  }
};

/// A block a band. While a batch takes its turns at the slots, x for the next and the entries of the one
/// after that are on their way.
template <class T>
struct Traversal<SweepProduct<T>> : TraversalDefaults {
  using K = SweepProduct<T>;
  static constexpr int threads = 1024, per_thread = SweepPattern::batch / threads,
                       max_shared_bytes = K::max_slots * sizeof(T);
  Count bands;

  Traversal(const K&, Count bands, const Queue&) : bands(bands) {}
  __host__ __device__ Count tasks() const { return bands; }
  static std::size_t shared_bytes(const K& kernel) { return kernel.most_slots * sizeof(T); }

  __device__ void operator()(const K& kernel, Count band, typename K::Sum& sum) const {
    extern __shared__ double2 dynamic_memory[];
    auto* totals = reinterpret_cast<Native<T>*>(dynamic_memory);
    for (int slot = threadIdx.x; slot < kernel.most_slots; slot += threads) totals[slot] = Native<T>{};
    __syncthreads();
    add_entries(kernel, kernel.a.first_entries[band], kernel.a.first_entries[band + 1], totals);
    finish_rows(kernel, kernel.a.first_rows[band], kernel.a.first_rows[band + 1], totals, sum);
    __syncthreads();
  }

 private:
  __device__ static void add_entries(const K& kernel, unsigned begin, unsigned end, Native<T>* totals) {
    if (begin == end) return;
    const SweepPattern& a = kernel.a;
    std::uint32_t codes[per_thread];
    int slots[per_thread], turns[per_thread];
    Native<T> values[per_thread], x[per_thread];
    const auto entry = [&](unsigned first, int j) {
      return smaller(first + j * threads + threadIdx.x, end - 1);
    };
    const auto load_codes = [&](unsigned first) {
#pragma unroll
      for (int j = 0; j < per_thread; ++j) codes[j] = load_once(a.codes + entry(first, j));
    };
    const auto load_batch = [&](unsigned first) {
#pragma unroll
      for (int j = 0; j < per_thread; ++j) {
        x[j] = kernel.x[codes[j] >> a.turn_bits];
        values[j] = load_once(kernel.values + entry(first, j)),
        slots[j] = load_once(a.slots + entry(first, j));
        turns[j] = first + j * threads + threadIdx.x < end ? static_cast<int>(codes[j] % a.slot_entries) : -1;
      }
      load_codes(first + a.batch);
    };
    load_codes(begin);
    load_batch(begin);
    for (unsigned first = begin; first < end; first += a.batch) {
      Native<T> terms[per_thread];
      int places[per_thread], last_turn = 0;  // The turn above the slot
#pragma unroll
      for (int j = 0; j < per_thread; ++j) {
        terms[j] = values[j] * x[j], places[j] = turns[j] * 65536 + slots[j],
        last_turn = larger(last_turn, turns[j]);
      }
      load_batch(first + a.batch);
      int turn = 0;
      do {
#pragma unroll
        for (int j = 0; j < per_thread; ++j) {
          if (places[j] >> 16 == turn) totals[places[j] & 0xffff] += terms[j];
        }
      } while (__syncthreads_or(turn++ < last_turn));
    }
  }

  __device__ static void finish_rows(const K& kernel, Count begin, Count end, const Native<T>* totals,
                                     typename K::Sum& sum) {
    const Offsets& first_slots = kernel.a.first_slots;
    const Count band_start = first_slots[begin];
    for (Count first = begin; first < end; first += threads * per_thread) {
      int from[per_thread], to[per_thread];
      decltype(kernel.out.fetch(Element{})) terms[per_thread];
#pragma unroll
      for (int j = 0; j < per_thread; ++j) {
        const Count i = first + j * threads + threadIdx.x;
        from[j] = first_slots[smaller(i, end)] - band_start,
        to[j] = first_slots[smaller(i + 1, end)] - band_start;
        terms[j] = kernel.out.fetch(Element{smaller(i, end - 1)});
      }
#pragma unroll
      for (int j = 0; j < per_thread; ++j) {
        const Native<T> total = sum_stretch([&](int slot) { return totals[slot]; }, from[j], to[j], 1);
        if (to[j] > from[j]) kernel.out(Element{first + j * threads + threadIdx.x}, terms[j], total, sum);
      }
    }
  }
};

}  // namespace krylith::gpu
