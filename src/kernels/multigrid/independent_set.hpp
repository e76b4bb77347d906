// A maximal set of nodes that are more than one or two strong couplings apart, by rounds in which the local
// maxima of a random key join it. Bell, Dalton and Olson, SIAM J. Sci. Comput. 34 (2012), Algorithm 5.
#pragma once

#include "krylith/kernels/multigrid/strength.hpp"

namespace krylith::kernels {

/// An undecided node's key lies between these two.
inline constexpr std::uint32_t excluded = 0, chosen = ~0U;

/// Launched over the entries.
struct CountDependants {
  StrengthGraph graph;
  Out<Index> counts;

  KRYLITH_INLINE void operator()(Count k) const {
    if (graph.strength[k] != 0) atomic_add(counts[graph.columns[k]], 1);
  }
};

struct DrawKeys {
  In<Index> connected, priorities;
  Out<std::uint32_t> keys, spread;

  KRYLITH_INLINE void operator()(Count i) const {
    const std::uint32_t priority = smaller(priorities[i], 61);
    keys[i] = connected[i] ? (priority + 1) << 26 | hash(i) >> 6 : excluded;
    spread[i] = 1;
  }
};

/// The largest key within one step of each node. It stays as it is once it is decided.
struct SpreadKeys {
  StrengthGraph graph;
  bool to_neighbours;
  In<std::uint32_t> keys;
  Out<std::uint32_t> spread;

  KRYLITH_INLINE void operator()(Count i) const {
    if (spread[i] == chosen || spread[i] == excluded) return;
    spread[i] = to_neighbours ? graph.largest_near(i, keys, keys[i]) : keys[i];
  }
};

/// Counts the nodes that stay undecided.
struct DecideKeys {
  using Sum = Count;
  StrengthGraph graph;
  In<std::uint32_t> spread;
  Out<std::uint32_t> keys;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& undecided) const {
    const std::uint32_t key = keys[i];
    if (key == chosen || key == excluded) return;
    const std::uint32_t largest = spread[i] == chosen ? chosen : graph.largest_near(i, spread, spread[i]);
    if (largest == key) {
      keys[i] = chosen;
    } else if (largest == chosen) {
      keys[i] = excluded;
    } else {
      ++undecided;
    }
  }
};

struct FlagChosen {
  In<std::uint32_t> keys;
  Out<Index> flags;

  KRYLITH_INLINE void operator()(Count i) const { flags[i] = keys[i] == chosen; }
};

/// Turns each flag into the node's number among the flagged ones, or -1.
struct NumberFlagged {
  Offsets numbers;
  Out<Index> flags;

  KRYLITH_INLINE void operator()(Count i) const { flags[i] = flags[i] ? numbers[i] : -1; }
};

using IndependentSetKernels =
    List<CountDependants, DrawKeys, SpreadKeys, DecideKeys, FlagChosen, NumberFlagged>;

}  // namespace krylith::kernels
