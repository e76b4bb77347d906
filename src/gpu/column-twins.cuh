// The twins of the kernels on bundles.
#pragma once

#include "krylith/gpu/traversal.cuh"
#include "krylith/kernels/column.hpp"

namespace krylith::gpu {

/// A row's lanes are a small grid: across the parts of a bundle, and along the entries.
template <class T>
struct BundledRows : TraversalDefaults {
  using K = CsrBundleProduct<T>;
  using Part = LanePart<T>;
  using Value = typename Part::Value;
  static constexpr int min_resident_blocks = is_complex<T> ? 4 : 5, in_flight = 4;
  Count n;
  int lanes = Part::parts;

  /// A lane takes 15 to 30 entries, or fewer where the rows would not fill the device.
  BundledRows(const K& kernel, Count n) : n(n) {
    const auto is_long = [&](int entries) {
      return kernel.entries >= n * entries * (2 * lanes / Part::parts);
    };
    while (lanes < warp_size && is_long(n * lanes < 1 << 18 ? 4 : 15)) lanes *= 2;
  }
  __host__ __device__ Count tasks() const { return divide_up(n * lanes, block_size); }

  __device__ void operator()(const K& kernel, Count task, NoSum) const {
    const Count i = (task * block_size + threadIdx.x) >> (__ffs(lanes) - 1);
    const Part own{smaller(i, n - 1), static_cast<int>(threadIdx.x % Part::parts)};
    const bool writes = i < n && (threadIdx.x & (lanes - 1)) < Part::parts;
    const Count begin = kernel.a.offsets[own.row];
    const int length = i < n ? kernel.a.offsets[i + 1] - begin : 0;
    Epilogue<T> out = kernel.out;
    out.dots.pointer = nullptr;
    const auto terms = kernel.columns == 0 ? out.fetch(own) : decltype(out.fetch(own)){};

    // A row that would keep its lanes long gets the whole warp.
    const bool is_long = length > 32 * lanes;
    Value product = fold(kernel, begin, is_long ? 0 : length, lanes);
    for (unsigned waiting = __ballot_sync(~0U, is_long && (threadIdx.x & (lanes - 1)) == 0); waiting != 0;
         waiting &= waiting - 1) {
      const int owner = __ffs(waiting) - 1;
      const Value whole =
          fold(kernel, __shfl_sync(~0U, begin, owner), __shfl_sync(~0U, length, owner), warp_size);
      if ((threadIdx.x % warp_size & -lanes) == owner) product = whole;
    }
    Sums<Value, 2> no_dots{};
    if (writes) kernel.columns == 0 ? out(own, terms, product, no_dots) : kernel.write(own, product);
  }

 private:
  template <class V>
  __device__ __forceinline__ static V from_part(V value, int part) {
    if constexpr (std::is_arithmetic_v<V>) {
      return __shfl_sync(~0U, value, part % Part::parts, Part::parts);
    } else {
      return {from_part(value.re, part), from_part(value.im, part)};
    }
  }

  /// The cache serves a line a cycle, so the lanes across a row share out the entries that they all need, and
  /// pass them round. The next few are on their way meanwhile.
  __device__ __forceinline__ static Value fold(const K& kernel, Count begin, int length, int lanes) {
    constexpr int own = in_flight / Part::parts;
    const Index* columns = kernel.a.columns + begin;
    const Native<T>* values = kernel.a.values + begin;
    const int part = threadIdx.x % Part::parts, step = lanes / Part::parts * in_flight;
    Index next_columns[own];
    Native<T> next_values[own];
    const auto load_entries = [&](int first) {
#pragma unroll
      for (int j = 0; j < own; ++j) {
        const int k = first + j * Part::parts + part;
        next_columns[j] = k < length ? columns[k] : -1, next_values[j] = k < length ? values[k] : Native<T>{};
      }
    };
    int first = (threadIdx.x & (lanes - 1)) / Part::parts * in_flight;
    load_entries(first);
    Value total{};
    while (__any_sync(~0U, first < length)) {
      Value x[in_flight];
      Native<T> factors[own];
#pragma unroll
      for (int j = 0; j < in_flight; ++j) {
        const Index column = from_part(next_columns[j / Part::parts], j);
        x[j] = column < 0 ? Value{} : Part{column, part}(kernel.x);
        factors[j / Part::parts] = next_values[j / Part::parts];
      }
      load_entries(first += step);
#pragma unroll
      for (int j = 0; j < in_flight; ++j) total += from_part(factors[j / Part::parts], j) * x[j];
    }
    for (int distance = lanes / 2; distance >= Part::parts; distance /= 2) {
      int words[4];
      memcpy(words, &total, sizeof total);
      for (int& word : words) word = __shfl_xor_sync(~0U, word, distance);
      Value other;
      memcpy(&other, words, sizeof other);
      total += other;
    }
    return total;
  }
};

template <class T>
void launch_kernel(const CsrBundleProduct<T>& kernel, Count n, const Queue& queue) {
  launch_with(kernel, BundledRows<T>(kernel, n), queue);
}

/// A thread takes a whole row, so that the bundle is read once and not once a group.
template <class T, class P>
struct LeaveWholeRows {
  static constexpr int width = bundle_width<T>;
  using Sum = Sums<typename Epilogue<T>::Sum, width>;
  LeaveBundle<T, P> leave;

  __device__ void operator()(Count i, Sum& sum) const {
    const auto row = WholeRow<P>{i, 0}(leave.bundle);
    const Native<T> scale = leave.scale(i);
    decltype(leave.out.fetch(Element{})) terms[width];
#pragma unroll
    for (int c = 0; c < width; ++c) terms[c] = leave.outs[c].fetch(Element{i});
#pragma unroll
    for (int c = 0; c < width; ++c) {
      if (c >= leave.groups) break;
      terms[c].c = leave.outs[c].fetch(Element{i}).c;  // Seldom there, and not worth its registers above
      leave.outs[c](Element{i}, terms[c], static_cast<Native<T>>(row.values[c]) * scale, sum[c]);
    }
  }
  __device__ void finish(const Sum& sum) const {
#pragma unroll
    for (int c = 0; c < width; ++c) {
      if (leave.outs[c].dots) leave.outs[c].finish(sum[c]);
    }
  }
};

template <class K>
struct TwoBlocks : Traversal<K> {
  static constexpr int min_resident_blocks = 2;
};

template <class T, class P>
void launch_kernel(const LeaveBundle<T, P>& kernel, Count n, const Queue& queue) {
  const LeaveWholeRows<T, P> whole{kernel};
  launch_with(whole, TwoBlocks<LeaveWholeRows<T, P>>{{whole, n, queue}}, queue);
}

}  // namespace krylith::gpu
