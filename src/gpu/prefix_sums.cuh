// Prefix sums in one launch, which reads x from memory once. A block totals one tile and posts that, and then
// scans an earlier one, which is still in the cache and whose predecessors have been posted. Totals are added
// along a fixed tree, so results repeat. Like CUB's scan, it counts on blocks starting in order.
#pragma once

#include "krylith/gpu/lanes.cuh"
#include "krylith/gpu/traversal.cuh"
#include "krylith/kernels/vectors/prefix_sums.hpp"

namespace krylith::gpu {

template <class T>
struct Traversal<ScanVector<T>> : TraversalDefaults {
  using V = Native<T>;
  using Scan = ScanVector<T>;
  using Slot = volatile std::uint64_t;  ///< A word and its flag, which arrive together
  static constexpr int each = Scan::tile / block_size, warps = block_size / warp_size;
  static constexpr int levels = 4;  ///< Of the tree, for the longest vector
  static constexpr int min_resident_blocks = 3;
  static_assert(Scan::group == warp_size);
  Count tiles, lag;

  Traversal(const Scan& scan, Count, const Queue& queue)
      : tiles(divide_up(scan.size, Scan::tile)),
        lag(tiles > 1 ? smaller<Count>(tiles, 2 * queue.multiprocessors) : 0) {}
  __host__ __device__ Count tasks() const { return tiles + lag; }

  __device__ void operator()(const Scan& scan, Count task, NoSum) const {
    // Memory is read side by side, but each lane sums a chunk. A gap after each spreads them over the banks.
    __shared__ V staged[warps][warp_size * (each + 1)], warp_totals[warps], totals_ahead[warps],
        earlier[levels];
    const int lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
    const auto side_by_side = [&](int k) -> V& {
      const unsigned place = k * warp_size + lane;
      return staged[warp][place + place / each];
    };
    V* chunk = staged[warp] + lane * (each + 1);
    Slot* board = reinterpret_cast<Slot*>(scan.board.pointer);
    const Count tile = task - lag, offset = warp * warp_size * each + lane;
    const Count first = tile * Scan::tile + offset, first_ahead = task * Scan::tile + offset;
    const int rest = tile < 0 ? 0 : smaller<Count>(scan.size - first, Scan::tile);
    const int rest_ahead = smaller<Count>(scan.size - first_ahead, Scan::tile);
    V ahead[each], loaded[each], total_ahead{}, total{};
#pragma unroll
    for (int k = 0; k < each; ++k)
      ahead[k] = k * warp_size < rest_ahead ? scan.x[first_ahead + k * warp_size] : V{};
#pragma unroll
    for (int k = 0; k < each; ++k)
      loaded[k] = k * warp_size < rest ? load_once(scan.x + first + k * warp_size) : V{};
#pragma unroll
    for (int k = 0; k < each; ++k) side_by_side(k) = loaded[k], total_ahead += ahead[k];
    total_ahead = sum_over_lanes(total_ahead, warp_size);
    __syncwarp();
    for (int k = 0; k < each; ++k) total += chunk[k];

    V running{};
    for (int distance = 1; distance < warp_size; distance *= 2) {
      const V other = from_partner(total, distance);
      if (lane & distance) running += other;
      total += other;
    }
    if (lane == 0) warp_totals[warp] = total, totals_ahead[warp] = total_ahead;
    __syncthreads();
    if (warp == levels && task < tiles)
      post_upwards(board, task, sum_over_lanes(totals_ahead[lane % warps], warps));
    if (tile < 0) return;
    if (warp < levels) {
      const V sum = look_back(board, tile, warp);
      if (lane == 0) earlier[warp] = sum;
    }
    for (int other = 0; other < warp; ++other) running += warp_totals[other];
    __syncthreads();

    V earlier_tiles{};
    for (const V& sum : earlier) earlier_tiles += sum;
    for (int k = 0; k < each; ++k) {
      const V before = running;
      running += chunk[k];
      chunk[k] = earlier_tiles + (scan.exclusive ? before : running);
    }
    __syncwarp();
#pragma unroll
    for (int k = 0; k < each; ++k) {
      if (k * warp_size < rest) store_once(scan.y + first + k * warp_size, side_by_side(k));
    }
  }

 private:
  __device__ static void store_once(V* to, V value) {
    if constexpr (std::is_arithmetic_v<V>) {
      __stcs(to, value);
    } else {
      *to = value;
    }
  }

  /// The sum of the totals before `place` in its group. It may wait for the total at `place` as well.
  __device__ static V sum_before(const Slot* level, unsigned place, bool waits_for_own = false) {
    const int lane = threadIdx.x % warp_size, own = place % warp_size;
    const V total = lane < own + waits_for_own ? wait_for(level + (place - own + lane) * Scan::words) : V{};
    return sum_over_lanes(lane < own ? total : V{}, warp_size);
  }

  /// The last of a group also posts the group's total, on the level above.
  __device__ void post_upwards(Slot* board, unsigned place, V total) const {
    for (unsigned count = tiles; count > 1; count = divide_up(count, warp_size), place /= warp_size) {
      if (threadIdx.x % warp_size == 0) post(board + place * Scan::words, total);
      if (place % warp_size != warp_size - 1) return;
      total += sum_before(board, place);
      board += count * Scan::words;
    }
  }

  /// One level's share of the earlier tiles. Since y may be x, the tile itself must have been totalled too.
  __device__ V look_back(const Slot* board, unsigned place, int level) const {
    unsigned count = tiles;
    for (int below = 0; below < level; ++below)
      board += count * Scan::words, count = divide_up(count, warp_size), place /= warp_size;
    return sum_before(board, place, level == 0 && tiles > 1);
  }

  __device__ static void post(Slot* slots, V value) {
    std::uint32_t words[Scan::words];
    memcpy(words, &value, sizeof value);
    for (int k = 0; k < Scan::words; ++k) slots[k] = std::uint64_t{1} << 32 | words[k];
  }

  __device__ static V wait_for(const Slot* slots) {
    std::uint32_t words[Scan::words];
    for (bool posted = false; !posted;) {
      posted = true;
      for (int k = 0; k < Scan::words; ++k) {
        const std::uint64_t slot = slots[k];
        words[k] = slot, posted &= slot >> 32 != 0;
      }
      if (!posted) __nanosleep(200);
    }
    V value;
    memcpy(&value, words, sizeof value);
    return value;
  }
};

}  // namespace krylith::gpu
