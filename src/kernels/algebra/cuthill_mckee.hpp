// The breadth-first search of Cuthill and McKee, Proc. 24th ACM National Conference (1969), a level at a
// time.
#pragma once

#include "krylith/kernels/pattern.hpp"

namespace krylith::kernels {

/// Each node points to a lower one of its component, and at last to the lowest. This counts the nodes that
/// see a lower label than their own, and hangs their tree below it.
struct HookComponents {
  using Sum = Count;
  CsrPattern graph;
  Out<Index> labels;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& hooked) const {
    const Index own = peek(labels[i]);
    Index lowest = own;
    for (Count k = graph.offsets[i], end = graph.offsets[i + 1]; k < end; ++k)
      lowest = smaller(lowest, peek(labels[graph.columns[k]]));
    if (lowest < own) atomic_min(labels[own], lowest), ++hooked;
  }
};

/// Each step is written back at once, so that other threads take longer ones.
struct FlattenComponents {
  Out<Index> labels;
  Out<Index> has_lower;

  KRYLITH_INLINE void operator()(Count i) const {
    Index label = labels[i];
    for (Index next = peek(labels[label]); next != label; next = peek(labels[label]))
      publish(labels[i], label = next);
    has_lower[i] = label != i;
  }
};

/// The positions in the order from `begin` up to `end`.
struct SearchLevel {
  Index begin, end;

  /// As the Sum of one index.
  KRYLITH_INLINE void operator+=(const SearchLevel& other) { begin += other.begin, end += other.end; }
};

/// A node's parent is its first neighbour in the order, which is how a serial search would reach it.
struct LevelSearch {
  static constexpr Count grain = 256;
  static constexpr Index unseen = max_index;
  /// The order of more children than this matters little, and would take one thread long to find.
  static constexpr Index most_sorted = 64;
  CsrPattern graph;
  Out<Index> order;
  Out<Index> parents;  ///< Positions in the order; -1 for a root
  SearchLevel level;

  KRYLITH_INLINE void for_each_neighbour(Count position, auto visit) const {
    const Index i = order[position];
    for (Count k = graph.offsets[i], end = graph.offsets[i + 1]; k < end; ++k) visit(graph.columns[k]);
  }
  KRYLITH_INLINE void sort_by_degree(Index first, Index last) const {
    const auto degree = [&](Index i) { return graph.offsets[i + 1] - graph.offsets[i]; };
    for (Index next = first + 1; next < last && last - first <= most_sorted; ++next) {
      const Index node = order[next];
      Index place = next;
      for (; place > first && degree(order[place - 1]) > degree(node); --place)
        order[place] = order[place - 1];
      order[place] = node;
    }
  }
};

struct PlaceRoots : LevelSearch {
  In<Index> roots;

  KRYLITH_INLINE void operator()(Count r) const { order[r] = roots[r], parents[roots[r]] = -1; }
};

/// One thread goes on for as long as levels are narrow, which takes less time than their launches would.
struct SearchNarrowLevels : LevelSearch {
  using Sum = SearchLevel;
  Index widest;
  Sum* result;

  KRYLITH_INLINE void operator()(Count /*only*/, Sum& now) const {
    for (now = level; now.begin < now.end && now.end - now.begin <= widest;) {
      Index next = now.end;
      for (Index position = now.begin; position < now.end; ++position) {
#ifndef __CUDA_ARCH__
        if (position + 8 < next) __builtin_prefetch(graph.columns + graph.offsets[order[position + 8]]);
#endif
        const Index first = next;
        for_each_neighbour(position, [&](Index j) {
          if (parents[j] == unseen) parents[j] = position, order[next++] = j;
        });
        sort_by_degree(first, next);
      }
      now = {now.end, next};
    }
  }
};

// These three are launched over a level.

struct ClaimChildren : LevelSearch {
  KRYLITH_INLINE void operator()(Count p) const {
    for_each_neighbour(level.begin + p, [&](Index j) { atomic_min(parents[j], level.begin + p); });
  }
};

struct CountChildren : LevelSearch {
  Out<Index> counts;

  KRYLITH_INLINE void operator()(Count p) const {
    Index count = 0;
    for_each_neighbour(level.begin + p, [&](Index j) { count += parents[j] == level.begin + p; });
    counts[p] = count;
  }
};

struct PlaceChildren : LevelSearch {
  In<Index> offsets;

  KRYLITH_INLINE void operator()(Count p) const {
    Index next = level.end + offsets[p];
    for_each_neighbour(level.begin + p, [&](Index j) {
      if (parents[j] == level.begin + p) order[next++] = j;
    });
    sort_by_degree(level.end + offsets[p], next);
  }
};

/// to[k] = from[places[k]], or the same from the last place backwards.
struct GatherIndices {
  In<Index> from, places;
  Out<Index> to;
  Count last = -1;

  KRYLITH_INLINE void operator()(Count k) const { to[k] = from[places[last < 0 ? k : last - k]]; }
};

/// Launched over the components, which are the rows of `members` that `labels` lists.
struct TakeLastMembers {
  CsrPattern members;
  In<Index> labels, order;
  Out<Index> last;

  KRYLITH_INLINE void operator()(Count c) const {
    last[c] = order[members.columns[members.offsets[labels[c] + 1] - 1]];
  }
};

using CuthillMckeeKernels = List<HookComponents, FlattenComponents, PlaceRoots, SearchNarrowLevels,
                                 ClaimChildren, CountChildren, PlaceChildren, GatherIndices, TakeLastMembers>;

}  // namespace krylith::kernels
