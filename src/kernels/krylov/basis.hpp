// What the methods that keep several vectors share. The vectors lie a fixed stride apart.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

/// Whether V is a SIMD pack of more precision than the stored values have.
template <class V, class Stored>
concept Widens = sizeof(std::declval<V>()[0]) > sizeof(Stored);

/// As many stored values as the pack has lanes.
template <class V, class Stored>
struct NarrowPack {
  using Type [[gnu::vector_size(sizeof(V) / 2), gnu::aligned(alignof(Stored))]] = Stored;
};

/// By lanes, since GCC 12 makes four instructions of __builtin_convertvector and one of this.
template <class V, class Narrow>
KRYLITH_INLINE V widened(Narrow narrow) {
  V pack;
  for (unsigned lane = 0; lane < sizeof pack / sizeof pack[0]; ++lane) pack[lane] = narrow[lane];
  return pack;
}

/// at(v) as a V, for a vector that may be stored in less precision.
template <class V, class Stored>
KRYLITH_INLINE V load_as(auto at, const Stored* v) {
  if constexpr (Widens<V, Stored>) {
    return widened<V>(*reinterpret_cast<const typename NarrowPack<V, Stored>::Type*>(v + at.index));
  } else {
    return static_cast<V>(at(v));
  }
}

/// Stores the value in the vector's precision, and returns it as it was stored.
template <class V, class Stored>
KRYLITH_INLINE V store_rounded(auto at, Stored* v, V value) {
  if constexpr (Widens<V, Stored>) {
#ifndef __CUDACC__
    using Narrow = typename NarrowPack<V, Stored>::Type;
    return widened<V>(*reinterpret_cast<Narrow*>(v + at.index) = __builtin_convertvector(value, Narrow));
#endif
  } else if constexpr (std::is_same_v<decltype(at), Element>) {
    at.store(v, static_cast<Stored>(value));
    return static_cast<V>(static_cast<Stored>(value));
  } else {
    at.store(v, value);
    return value;
  }
}

/// Asks a CPU for at(v) ahead of time. It falls behind on many streams that are read half a line at once.
template <class V, class Stored>
KRYLITH_INLINE void prefetch_if_narrow([[maybe_unused]] auto at, [[maybe_unused]] const Stored* v) {
  if constexpr (Widens<V, Stored>) __builtin_prefetch(v + at.index, 0, 2);
}

/// start - sum of coefficients[i] * vectors[i]
template <class V, class Stored, class T>
KRYLITH_INLINE V subtract_combination(auto at, V start, const Stored* vectors, Count stride,
                                      const T* coefficients, int count) {
  KRYLITH_UNROLL(8)
  for (int i = 0; i < count; ++i) {
    prefetch_if_narrow<V>(at, vectors + i * stride + 128);
    start -= coefficients[i] * load_as<V>(at, vectors + i * stride);
  }
  return start;
}

/// y = start - sum of coefficients[i] * vectors[i]; a null start is zero.
template <class T, class Stored = T>
struct SubtractCombination {
  using Lane = T;
  In<T> start;
  In<Stored> vectors;
  Count stride;
  In<T> coefficients;
  int count;
  Out<T> y;

  KRYLITH_INLINE void operator()(auto at) const {
    using V = decltype(at(y));
    at.store(y, subtract_combination(at, start ? at(start) : V{}, vectors.pointer, stride,
                                     coefficients.pointer, count));
  }
};

/// products[j * left_count + i] = (left[i], right[j]), in one pass. Each group takes a tile of them.
template <class T>
struct InnerProducts {
  static constexpr int height = 4, width = 2;
  using Lane = T;
  using Sum = Sums<Native<T>, height * width>;
  In<T> left, right;
  Count stride;
  int left_count, right_count;
  Out<T> products;
  const int* skip = nullptr;  ///< Nothing is done while this points to anything but zero
  int groups = divide_up(left_count, height) * divide_up(right_count, width);
  int first_left = 0, first_right = 0;

  KRYLITH_INLINE bool prepare(int group) {
    const int tiles = divide_up(left_count, height);
    first_left = group % tiles * height, first_right = group / tiles * width;
    return skip == nullptr || *skip == 0;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto first = at(right + first_right * stride),
               second = at(right + smaller(first_right + 1, right_count - 1) * stride);
    for (int i = 0; i < height; ++i) {
      const auto u = conjugate(at(left + smaller(first_left + i, left_count - 1) * stride));
      sum[i] += u * first;
      sum[height + i] += u * second;
    }
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    for (int k = 0; k < height * width; ++k) {
      const int i = first_left + k % height, j = first_right + k / height;
      if (i < left_count && j < right_count) products[j * left_count + i] = sum[k];
    }
  }
};

/// Parts between -1 and 1 that depend on nothing but the seed and the position.
template <class T>
struct Scramble {
  std::uint32_t seed;
  Out<T> v;

  KRYLITH_INLINE void operator()(Count i) const {
    const std::uint32_t bits = hash(hash(i + 1) + seed);
    if constexpr (is_complex<T>) {
      v[i] = {part(bits), part(hash(bits))};
    } else {
      v[i] = part(bits);
    }
  }

 private:
  KRYLITH_INLINE static Real<T> part(std::uint32_t bits) {
    return static_cast<Real<T>>(static_cast<std::int32_t>(bits) * 0x1p-31);
  }
};

}  // namespace krylith::kernels
