// Prefix sums within tiles of a fixed size, so that they round alike however the tiles are scheduled.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

/// Launched over the tiles. y may be x.
template <class T>
struct ScanTiles {
  using V = Native<T>;
  static constexpr int lanes = 32, tile = 4096 / sizeof(T), grain = 8;
  struct Scratch {
    V values[tile + lanes], totals[lanes];
  };
  In<T> x;
  Count size;
  In<T> through_tile;  ///< The sum of x up to the end of each tile but the last
  bool exclusive;
  Out<T> y;
  bool bypasses_caches;  ///< As for an element-wise kernel

  [[nodiscard]] bool is_uneven() const { return false; }

  template <class Team>
  KRYLITH_INLINE void operator()(const Team& team, Count t) const {
    // Each lane sums a chunk. A gap after each keeps the lanes in different banks of a GPU's scratch memory.
    constexpr int chunk = tile / Team::size;
    const auto slot = [&](int k) -> V& { return team.scratch.values[Team::size > 1 ? k + k / chunk : k]; };
    const Count first = t * tile;
    const int length = smaller<Count>(tile, size - first);
    V running = t > 0 ? through_tile[t - 1] : V{};
    KRYLITH_UNROLL(16)
    for (int j = 0; j < chunk; ++j) {
      const int k = j * Team::size + team.lane;
      slot(k) = k < length ? x[first + k] : V{};
    }
    team.sync();
    V* own = &slot(team.lane * chunk);
    if constexpr (Team::size > 1) {
      V total{};
      for (int k = 0; k < chunk; ++k) total += own[k];
      team.scratch.totals[team.lane] = total;
      team.sync();
      for (int lane = 0; lane < team.lane; ++lane) running += team.scratch.totals[lane];
    }
    for (int k = 0, end = smaller(chunk, length); k < end; ++k) {
      const V before = running;
      running += own[k];
      own[k] = exclusive ? before : running;
    }
    team.sync();
    for (int k = team.lane; k < length; k += Team::size) y[first + k] = slot(k);
  }
};

}  // namespace krylith::kernels
