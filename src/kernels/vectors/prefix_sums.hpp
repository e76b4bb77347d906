// Prefix sums within tiles of a fixed size, so that they round alike however the tiles are scheduled.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

template <class Scan, class V>
KRYLITH_INLINE void scan_in_order(const Scan& scan, Count begin, Count end, V running) {
  for (Count i = begin; i < end; ++i) {
    const V before = running;
    running += V(scan.x[i]);
    scan.y[i] = std::remove_cvref_t<decltype(scan.y[i])>(scan.exclusive ? before : running);
  }
}

/// For a CPU, which has summed the tiles first. Launched over the tiles. y may be x.
template <class T>
struct ScanTiles {
  static constexpr int tile = 4096 / sizeof(T), grain = 8;
  In<T> x;
  Count size;
  bool exclusive;
  Out<T> y;
  In<T> through_tile;    ///< The sum of x up to the end of each tile but the last
  bool bypasses_caches;  ///< As for an element-wise kernel

  KRYLITH_INLINE void operator()(Count t) const {
    scan_in_order(*this, t * tile, smaller(size, (t + 1) * tile), t > 0 ? through_tile[t - 1] : Native<T>{});
  }
};

/// For a GPU, whose twin makes one pass. Launched over one index. y may be x.
template <class T>
struct ScanVector {
  static constexpr int tile = 32768 / sizeof(T), group = 32, words = sizeof(T) / 4;
  In<T> x;
  Count size;
  bool exclusive;
  Out<T> y;
  /// Zeros, where the twin posts the total of each tile, then of each group of those, and so on up. Each word
  /// of a total is followed by a flag.
  Out<Index> board;

  [[nodiscard]] Count board_size() const {
    Count totals = 0;
    for (Count count = divide_up(size, tile); count > 1; count = divide_up(count, group)) totals += count;
    return totals * words * 2;
  }
  KRYLITH_INLINE void operator()(Count /*only*/) const {
    scan_in_order(*this, 0, size, Native<InDouble<T>>{});
  }
};

}  // namespace krylith::kernels
