// Kernels that colour a graph, which is a symmetric pattern. A node without a colour has -1.
#pragma once

#include "krylith/kernels/pattern.hpp"

namespace krylith::kernels {

/// The lowest colour that no neighbour has; or -1, if a neighbour that `goes_first` has none yet.
KRYLITH_INLINE Index first_free_colour(const CsrPattern& graph, Count i, const Index* colours,
                                       auto goes_first) {
  for (Index base = 0;; base += 32) {
    std::uint32_t taken = 0;
    for (Count k = graph.offsets[i], end = graph.offsets[i + 1]; k < end; ++k) {
      const Index colour = peek(colours[graph.columns[k]]);
      if (colour < 0 && goes_first(graph.columns[k])) return -1;
      const auto bit = static_cast<std::uint32_t>(colour - base);
      taken |= static_cast<std::uint32_t>(bit < 32) << bit % 32;
    }
    if (taken != ~0U) return base + count_bits(taken & ~(taken + 1));
  }
}

/// One task colours the nodes in order. That takes a CPU less time than the rounds below take many.
struct ColourInOrder {
  CsrPattern graph;
  Out<Index> colours;

  KRYLITH_INLINE void operator()(Count /*task*/) const {
    for (Count i = 0; i < graph.rows; ++i)
      colours[i] = first_free_colour(graph, i, colours, [](Index) { return false; });
  }
};

/// A node takes its colour once all neighbours with a larger hash have theirs, so the colours do not depend
/// on the round in which it learns that. Jones and Plassmann, SIAM J. Sci. Comput. 14 (1993).
struct ColourWhenReady {
  CsrPattern graph;
  Out<Index> colours;
  Out<Index> settled;  ///< How many of its first neighbours a node need not ask again

  KRYLITH_INLINE void operator()(Count i) const {
    if (colours[i] >= 0) return;
    const std::uint32_t priority = hash(i);  // A bijection, so there are no ties.
    const auto goes_first = [&](Index j) { return hash(j) > priority; };
    const Count begin = graph.offsets[i], end = graph.offsets[i + 1];
    for (Count k = begin + settled[i]; k < end; ++k) {
      const Index j = graph.columns[k];
      if (goes_first(j) && peek(colours[j]) < 0) {
        settled[i] = k - begin;
        return;
      }
    }
    publish(colours[i], first_free_colour(graph, i, colours, goes_first));
  }
};

/// Colours the points of a grid by the parities of their coordinates, and counts the couplings within a
/// colour.
struct ColourAsGrid {
  using Sum = Count;
  static constexpr int max_dimensions = 3;
  CsrPattern graph;
  int dimensions;
  Index strides[max_dimensions];
  bool red_black;
  Out<Index> colours;
  Sum* result;

  KRYLITH_INLINE Index colour_of(Index point) const {
    Index bits = 0;
    for (int d = max_dimensions - 1; d >= 0; --d) {
      if (d >= dimensions) continue;
      const Index coordinate = point / strides[d];
      bits |= (coordinate & 1) << d;
      point -= coordinate * strides[d];
    }
    return red_black ? count_bits(bits) & 1 : bits;
  }
  KRYLITH_INLINE void operator()(Count i, Sum& clashes) const {
    const Index colour = colours[i] = colour_of(i);
    for (Count k = graph.offsets[i], end = graph.offsets[i + 1]; k < end && graph.columns[k] < i; ++k)
      clashes += colour_of(graph.columns[k]) == colour;
  }
};

/// Each unknown of a node gets a colour of its own.
struct ColourUnknowns {
  In<Index> node_colours;
  int size;
  Out<Index> colours;

  KRYLITH_INLINE void operator()(Count i) const {
    const Index node = static_cast<Index>(i) / size;
    colours[i] = node_colours[node] * size + (i - node * size);
  }
};

struct ColourSurvey {
  Index colours, uncoloured;

  KRYLITH_INLINE void operator+=(const ColourSurvey& other) {
    colours = larger(colours, other.colours);
    uncoloured += other.uncoloured;
  }
};

struct SurveyColours {
  using Sum = ColourSurvey;
  In<Index> colours;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& survey) const { survey += {colours[i] + 1, colours[i] < 0}; }
};

/// One pass of a stable counting sort, launched over chunks of the indices. Each chunk has a counter of its
/// own for each colour: first of its members, and then, with an `order` to write, of the next free position.
struct SortByColour {
  static constexpr Count grain = 16;
  In<Index> colours;
  Count n, chunk_length, chunks;
  Out<Index> counters;
  Out<Index> order = {};

  KRYLITH_INLINE void operator()(Count chunk) const {
    for (Count i = chunk * chunk_length, end = smaller(i + chunk_length, n); i < end; ++i) {
      const Index position = counters[colours[i] * chunks + chunk]++;
      if (order) order[position] = i;
    }
  }
};

/// to[k] = from[k stride]
struct TakeEvery {
  In<Index> from;
  Count stride;
  Out<Index> to;

  KRYLITH_INLINE void operator()(Count k) const { to[k] = from[k * stride]; }
};

/// Launched over the nodes of one colour. Those with no neighbour in the set join it.
struct JoinIfFree {
  CsrPattern graph;
  In<Index> nodes;
  Out<Index> outside;

  KRYLITH_INLINE void operator()(Count position) const {
    const Index i = nodes[position];
    for (Count k = graph.offsets[i], end = graph.offsets[i + 1]; k < end; ++k) {
      if (!outside[graph.columns[k]]) return;
    }
    outside[i] = 0;
  }
};

using ColouringKernels = List<ColourInOrder, ColourWhenReady, ColourAsGrid, ColourUnknowns, SurveyColours,
                              SortByColour, TakeEvery, JoinIfFree>;

}  // namespace krylith::kernels
