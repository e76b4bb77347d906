// Recurrences over many levels in one launch: each row waits in memory for the rows that it needs. After Liu,
// Li, Hogg, Duff and Vinter, "A synchronization-free algorithm for parallel sparse triangular solves", 2016.
#pragma once

#include "krylith/gpu/traversal.cuh"
#include "krylith/kernels/factor.hpp"
#include "krylith/kernels/vector.hpp"

namespace krylith::gpu {

/// A value is its own flag, so a wait is one trip to memory: all bits set means that it is not there yet.
template <class V>
struct Mailbox {
  template <class R>
  static R part_of(Complex<R>);
  template <class R>
  static R part_of(R);
  using Word = std::conditional_t<sizeof(part_of(V{})) == 8, unsigned long long, unsigned>;
  static constexpr int words = sizeof(V) / sizeof(Word);
  static constexpr Word absent = ~Word{0};

  /// Apart from is_there(), so that several loads are under way before any is looked at.
  __device__ static V receive(const V* place) {
    Word parts[words];
    for (int k = 0; k < words; ++k) {
      const Word* word = reinterpret_cast<const Word*>(place) + k;
      if constexpr (sizeof(Word) == 8) {
        asm volatile("ld.relaxed.gpu.global.b64 %0, [%1];" : "=l"(parts[k]) : "l"(word));
      } else {
        asm volatile("ld.relaxed.gpu.global.b32 %0, [%1];" : "=r"(parts[k]) : "l"(word));
      }
    }
    V value;
    memcpy(&value, parts, sizeof(V));
    return value;
  }

  __device__ static bool is_there(const V& value) {
    Word parts[words];
    memcpy(parts, &value, sizeof(V));
    return parts[0] != absent && parts[words - 1] != absent;
  }

  __device__ static void send(V* place, const V& value) {
    Word parts[words];
    memcpy(parts, &value, sizeof(V));
    // Those bits are a NaN, which the caller's data may hold. Another NaN stands in for it.
    for (int k = 0; k < words; ++k)
      reinterpret_cast<volatile Word*>(place)[k] = parts[k] == absent ? absent >> 1 : parts[k];
  }
};

/// Blocks draw stretches of rows in order, so that no row waits for one that no running block holds.
struct Tickets : TraversalDefaults {
  Stretch stretch;
  int lanes;
  unsigned tickets, blocks;
  unsigned* counter;

  /// More rows than a few levels have would only crowd the memory with their polling.
  Tickets(const Stretch& stretch, int lanes, int levels_ahead, const Queue& queue)
      : stretch(stretch),
        lanes(lanes),
        tickets(divide_up(Count{stretch.end - stretch.first} * lanes, block_size)),
        blocks(smaller<Count>(smaller<Count>(tickets, 8 * queue.multiprocessors),
                              16 + Count{tickets} * levels_ahead / stretch.levels)),
        counter(queue.context.arrivals) {}
  __host__ __device__ Count tasks() const { return blocks; }

  /// All threads call work(row), also those past the last row.
  __device__ void for_each_row(auto work) const {
    __shared__ unsigned ticket;
    while (true) {
      __syncthreads();
      if (threadIdx.x == 0) ticket = atomicInc(counter, tickets + blocks - 1);
      __syncthreads();
      if (ticket >= tickets) return;
      work(stretch.first + (Count{ticket} * block_size + threadIdx.x) / lanes);
    }
  }
};

template <class Step>
struct WaitingSteps : Tickets {
  using Tickets::Tickets;
  static constexpr int held = 4;  ///< The entries that a lane has in registers while it waits

  // Rows of one warp may depend on each other, so none blocks: the warp polls until all are done.
  __device__ void operator()(const InTurn<Step>& kernel, Count, NoSum) const {
    using Value = typename Step::Value;
    const Step& step = kernel.step;
    const int lane = threadIdx.x & (lanes - 1);
    const unsigned team = ~0U >> (warp_size - lanes) << (threadIdx.x % warp_size - lane);
    for_each_row([&](Count k) {
      bool is_sent = k >= stretch.end;
      Count e = is_sent ? 0 : step.rows.offsets[k] + lane;
      const Count end = is_sent ? 0 : step.end(k);
      Index columns[held];
      Value coefficients[held];
      const auto fetch = [&] {
#pragma unroll
        for (int q = 0; q < held; ++q) {
          columns[q] = e + q * lanes < end ? step.rows.columns[e + q * lanes] : -1;
          coefficients[q] = e + q * lanes < end ? step.coefficient(e + q * lanes) : Value{};
        }
      };
      fetch();
      const Value start = is_sent || lane > 0 ? Value{} : step.start(k);
      typename Step::Total total{};
      Value known[held] = {};
      unsigned missing = ~0U;
      do {
        if (e < end) {
#pragma unroll
          for (int q = 0; q < held; ++q)
            if (columns[q] >= 0 && (missing >> q & 1))
              known[q] = Mailbox<Value>::receive(step.x + columns[q]);
          missing = 0;
#pragma unroll
          for (int q = 0; q < held; ++q)
            missing |=
                static_cast<unsigned>(columns[q] >= stretch.first && !Mailbox<Value>::is_there(known[q]))
                << q;
          if (missing == 0) {
#pragma unroll
            for (int q = 0; q < held; ++q)
              if (columns[q] >= 0) total += step.term(coefficients[q], known[q]);
            e += held * lanes, missing = ~0U;
            if (e < end) fetch();
          }
        }
        const bool is_due = (__ballot_sync(~0U, e >= end) & team) == team && !is_sent;
        if (__any_sync(~0U, is_due)) {
          const auto whole = sum_over_lanes(total, lanes);
          if (is_due && lane == 0) Mailbox<Value>::send(step.x + k, step.settle(start, whole));
          is_sent |= is_due;
        }
      } while (!__all_sync(~0U, is_sent));
    });
  }
};

template <class Step>
void launch_kernel(const InTurn<Step>& kernel, Count /*n*/, const Queue& queue) {
  const Stretch& stretch = kernel.stretch;
  int lanes = 1;
  while (lanes < warp_size && lanes * WaitingSteps<Step>::held < 0.7 * stretch.mean_entries) lanes *= 2;
  const Count words = (stretch.end - stretch.first) * sizeof(typename Step::Value) / sizeof(Index);
  launch_kernel(Fill<Index>{reinterpret_cast<Index*>(kernel.step.x + stretch.first), -1}, words, queue);
  launch_with(kernel, WaitingSteps<Step>(stretch, lanes, 14, queue), queue);
}

/// A warp eliminates a row, and waits for the flag of each row that it subtracts.
template <class T>
struct WaitingEliminations : Tickets {
  using Tickets::Tickets;

  __device__ void operator()(const EliminateInTurn<T>& kernel, Count, NoSum) const {
    __shared__ RowTable tables[block_size / warp_size];
    const Team<warp_size, RowTable> team{static_cast<int>(threadIdx.x % warp_size),
                                         tables[threadIdx.x / warp_size]};

    volatile Index* finished = kernel.finished;
    for_each_row([&](Count i) {
      if (i >= stretch.end) return;
      kernel.eliminate(team, i, [&](Index k) {
        if (k < stretch.first) return;
        while (finished[k] == 0) __nanosleep(20);
        __threadfence();
      });
      __threadfence();
      team.sync();
      if (team.lane == 0) finished[i] = 1;
    });
  }
};

template <class T>
void launch_kernel(const EliminateInTurn<T>& kernel, Count /*n*/, const Queue& queue) {
  launch_with(kernel, WaitingEliminations<T>(kernel.stretch, warp_size, 30, queue), queue);
}

}  // namespace krylith::gpu
