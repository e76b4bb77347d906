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

  /// About eight entries a lane, or fewer where the rows would not fill the device.
  BundledRows(const K& kernel, Count n) : n(n) {
    const auto is_long = [&](int entries) {
      return kernel.entries >= n * entries * (2 * lanes / Part::parts);
    };
    while (lanes < warp_size && is_long(n * lanes < 1 << 18 ? 2 : 7)) lanes *= 2;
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
    const auto terms = out.fetch(own);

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
    if (writes) out(own, terms, product, no_dots);
  }

 private:
  __device__ __forceinline__ static Value fold(const K& kernel, Count begin, int length, int lanes) {
    const Index* columns = kernel.a.columns + begin;
    const Native<T>* values = kernel.a.values + begin;
    const int part = threadIdx.x % Part::parts, step = lanes / Part::parts;
    Value total{};
    for (int first = (threadIdx.x & (lanes - 1)) / Part::parts; first < length; first += in_flight * step) {
      Native<T> factors[in_flight];
      Value x[in_flight];
      // Loads are clamped and not skipped, so that all of them can be in flight at once.
#pragma unroll
      for (int j = 0; j < in_flight; ++j) {
        const int k = smaller(first + j * step, length - 1);
        x[j] = Part{columns[k], part}(kernel.x), factors[j] = values[k];
      }
#pragma unroll
      for (int j = 0; j < in_flight; ++j) {
        if (first + j * step < length) total += factors[j] * x[j];
      }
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
