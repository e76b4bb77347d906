// Transposes a tile into a buffer, so that two matrices in different orders are both walked in runs.
#if defined(KRYLITH_HOST_TRANSPOSE) == defined(HWY_TARGET_TOGGLE)
#ifdef KRYLITH_HOST_TRANSPOSE
#undef KRYLITH_HOST_TRANSPOSE
#else
#define KRYLITH_HOST_TRANSPOSE
#endif

#include "krylith/host/elementwise-twins.hpp"

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {

/// Lane k of the result is lane pick(k) of a and b, laid end to end.
template <class T, class Pick>
HWY_INLINE Pack<T> shuffle(Pack<T> a, Pack<T> b, Pick /*pick*/) {
  return [&]<int... Lanes>(std::integer_sequence<int, Lanes...>) __attribute__((always_inline)) {
    return __builtin_shufflevector(a, b, Pick{}(Lanes)...);
  }
  (std::make_integer_sequence<int, width<T>>{});
}

template <class T>
HWY_INLINE void prefetch_run(const T* first, Count count) {
  for (Count k = 0; k < count; k += 64 / sizeof(T)) __builtin_prefetch(first + k);
}

/// As many runs as a pack has lanes, by repeated perfect shuffles.
template <class T>
HWY_INLINE void transpose_square(const T* from, Count from_stride, T* to, Count to_stride) {
  constexpr int n = width<T>;
  Pack<T> packs[n], next[n];
  for (int k = 0; k < n; ++k) packs[k] = load(from + k * from_stride);
#pragma GCC unroll 4
  for (int stage = 1; stage < n; stage *= 2) {
    for (int k = 0; k < n / 2; ++k) {
      next[2 * k] = shuffle<T>(packs[k], packs[k + n / 2], [](int lane) { return lane / 2 + lane % 2 * n; });
      next[2 * k + 1] =
          shuffle<T>(packs[k], packs[k + n / 2], [](int lane) { return (n + lane) / 2 + lane % 2 * n; });
    }
    for (int k = 0; k < n; ++k) packs[k] = next[k];
  }
  for (int k = 0; k < n; ++k) store(to + k * to_stride, packs[k]);
}

template <class V>
struct TransposedTile {
  /// The padding keeps the rows from crowding one set of the cache.
  static constexpr Count max_rows = 1024 / sizeof(V), max_cols = max_rows, stride = max_cols + 64 / sizeof(V);
  alignas(64) V values[max_rows * stride];

  /// Column j is the run at from + j * step.
  HWY_INLINE void read(const V* from, Count step, Count rows, Count cols) {
    if constexpr (std::is_floating_point_v<V>) {
      constexpr Count n = width<V>, ahead = 8;
      // The last squares overlap those before them.
      for (Count left = 0; left < cols && std::min(rows, cols) >= n; left += n) {
        for (Count top = 0, j = std::min(left, cols - n); top < rows; top += n) {
          const Count i = std::min(top, rows - n);
          for (Count k = j + std::max(ahead, n), last = std::min(k + n, cols); k < last; ++k)
            prefetch_run(from + k * step + i, 1);
          transpose_square(from + j * step + i, step, values + i * stride + j, stride);
        }
      }
      if (std::min(rows, cols) >= n) return;
    }
    for (Count j = 0; j < cols; ++j) {
      for (Count i = 0; i < rows; ++i) values[i * stride + j] = from[j * step + i];
    }
  }
};

}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
