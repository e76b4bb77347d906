// Aggregates by one sweep over the nodes, which costs a CPU a fraction of the rounds that a GPU needs.
#pragma once

#include "krylith/kernels/multigrid/strength.hpp"

namespace krylith::kernels {

/// The even or the odd stretches of rows. No two of them share a neighbour, so each is a task of its own.
struct Stretches {
  Count rows, length;
  int parity;

  KRYLITH_INLINE Count count() const { return (divide_up(rows, length) + 1 - parity) / 2; }
  KRYLITH_INLINE void for_each(Count task, auto visit) const {
    const Count first = (2 * task + parity) * length;
    for (Count i = first, end = smaller(first + length, rows); i < end; ++i) visit(i);
  }
};

/// A node whose strong neighbours are all free leads them. Vanek, Mandel and Brezina, Computing 56 (1996).
struct GatherNeighbourhoods {
  static constexpr Count grain = 1;
  Stretches stretches;
  StrengthGraph graph;
  In<Index> connected;
  Out<Index> leaders, flags;  ///< -1 and 0 at first

  KRYLITH_INLINE void operator()(Count task) const {
    stretches.for_each(task, [&](Index i) {
      if (leaders[i] >= 0 || !connected[i]) return;
      for (Count k = graph.offsets[i], end = graph.offsets[i + 1]; k < end; ++k) {
        if ((graph.strength[k] != 0) & (leaders[graph.columns[k]] >= 0)) return;
      }
      leaders[i] = i, flags[i] = 1;
      graph.for_each(i, [&](Index j, Count) { leaders[j] = connected[j] ? i : -1; });
    });
  }
};

/// A free node takes the free neighbour with the heaviest coupling. Notay, ETNA 37 (2010).
struct PairGreedily {
  static constexpr Count grain = 1;
  Stretches stretches;
  CsrLayout<float> weights;
  Out<Index> partners;

  KRYLITH_INLINE void operator()(Count task) const {
    stretches.for_each(task, [&](Index i) {
      if (partners[i] >= 0) return;
      Index best = -1;
      float heaviest = 0;
      weights.for_each(i, [&](Index j, float weight) {
        if (j == i || partners[j] >= 0) return;
        const float both = both_ways(weights, i, j, weight);
        if (both > heaviest) best = j, heaviest = both;
      });
      if (best >= 0) partners[i] = best, partners[best] = i;
    });
  }
};

}  // namespace krylith::kernels
