// Aggregates of nodes, and the prolongators on them. Vanek, Mandel and Brezina, Computing 56 (1996).
#pragma once

#include "krylith/kernels/multigrid/strength.hpp"

namespace krylith::kernels {

/// A node with no aggregate joins the one that it is coupled to most strongly in all.
struct JoinNeighbours {
  static constexpr int max_candidates = 4;
  StrengthGraph graph;
  In<Index> before;
  Out<Index> after;

  KRYLITH_INLINE void operator()(Count i) const {
    Index best = before[i];
    if (best < 0) {
      Index candidates[max_candidates] = {-1, -1, -1, -1};
      int pulls[max_candidates] = {};
      graph.for_each(i, [&](Index j, Count k) {
        Index aggregate = before[j];
        for (int c = 0; c < max_candidates; ++c) {
          if (aggregate < 0 || (candidates[c] >= 0 && candidates[c] != aggregate)) continue;
          candidates[c] = aggregate, pulls[c] += graph.strength[k];
          aggregate = -1;
        }
      });
      for (int c = 0, most = 0; c < max_candidates; ++c) {
        if (pulls[c] > most) best = candidates[c], most = pulls[c];
      }
    }
    after[i] = best;
  }
};

struct StrengthAsWeights {
  In<std::uint8_t> strength;
  Out<float> weights;

  KRYLITH_INLINE void operator()(Count k) const { weights[k] = strength[k]; }
};

/// Each unpaired node picks the unpaired neighbour with the heaviest coupling, counted both ways.
/// Notay, ETNA 37 (2010), with the handshakes of parallel matching in place of a greedy sweep.
struct ProposePairs {
  CsrLayout<float> weights;
  In<Index> partners;
  Out<Index> proposals;

  KRYLITH_INLINE void operator()(Count i) const {
    Index best = -1;
    float heaviest = 0;
    if (partners[i] < 0) {
      weights.for_each(i, [&](Index j, float weight) {
        if (j == i || partners[j] >= 0) return;

        const float tie_break = 1 + hash(hash(smaller<Index>(i, j)) + larger<Index>(i, j)) * 0x1p-36F;
        const float both = both_ways(weights, i, j, weight) * tie_break;
        if (both > heaviest) best = j, heaviest = both;
      });
    }
    proposals[i] = best;
  }
};

struct AcceptPairs {
  In<Index> proposals;
  Out<Index> partners;

  KRYLITH_INLINE void operator()(Count i) const {
    if (proposals[i] >= 0 && proposals[proposals[i]] == i) partners[i] = proposals[i];
  }
};

/// Names each node's leader: the lower of a pair, for an unpaired node that of its heaviest neighbour's
/// pair, and failing that itself. A node that is not connected gets none.
struct FindLeaders {
  CsrLayout<float> weights;
  In<Index> connected, partners;
  Out<Index> leaders, flags;

  KRYLITH_INLINE void operator()(Count i) const {
    Index member = i;
    float heaviest = 0;
    if (partners[i] < 0) {
      weights.for_each(i, [&](Index j, float weight) {
        if (partners[j] >= 0 && weight > heaviest) member = j, heaviest = weight;
      });
    }
    const bool alone = partners[member] < 0;
    leaders[i] = !alone ? smaller(member, partners[member]) : !connected || connected[i] ? i : -1;
    flags[i] = leaders[i] == i;
  }
};

/// names[i] = renamed[names[i]], where it is not negative.
struct Rename {
  In<Index> renamed;
  Out<Index> names;

  KRYLITH_INLINE void operator()(Count i) const {
    if (names[i] >= 0) names[i] = renamed[names[i]];
  }
};

struct FlagAggregated {
  In<Index> aggregates;
  Out<Index> flags;

  KRYLITH_INLINE void operator()(Count i) const { flags[i] = aggregates[i] >= 0; }
};

struct ListAggregates {
  In<Index> aggregates;
  Offsets offsets;
  Out<Index> columns;

  KRYLITH_INLINE void operator()(Count i) const {
    if (aggregates[i] >= 0) columns[offsets[i]] = aggregates[i];
  }
};

/// Launched over the values of square blocks, one to a row.
template <class T>
struct FillIdentities {
  int size;
  Out<T> values;

  KRYLITH_INLINE void operator()(Count k) const { values[k] = Real<T>(k % (size * size) % (size + 1) == 0); }
};

/// Translations, then rotations, from coordinates stored by columns. Modes are stored by rows.
template <class T>
struct RigidBodyModes {
  In<T> coordinates;
  Index nodes;
  int dimensions;
  Out<T> modes;

  KRYLITH_INLINE void operator()(Count i) const {
    const int count = dimensions * (dimensions + 1) / 2;
    Native<T>* block = modes + i * dimensions * count;
    // Measured from the first node, so that a far origin costs no digits.
    const auto position = [&](int axis) {
      return coordinates[Count{axis} * nodes + i] - coordinates[Count{axis} * nodes];
    };
    for (int k = 0; k < dimensions * count; ++k) block[k] = Real<T>(k / count == k % count);
    for (int mode = dimensions; mode < count; ++mode) {
      const int from = mode - dimensions, to = (from + 1) % dimensions;
      block[from * count + mode] = -position(to);
      block[to * count + mode] = position(from);
    }
  }
};

/// From vectors stored by columns to modes stored by rows.
template <class T>
struct InterleaveModes {
  In<T> vectors;
  Index rows;
  int count;
  Out<T> modes;

  KRYLITH_INLINE void operator()(Count k) const { modes[k] = vectors[k % count * rows + k / count]; }
};

/// Factors the modes on one aggregate as Q R, by modified Gram-Schmidt. Q becomes the tentative prolongator
/// and R the coarse modes. A mode that the others span there gets a zero column.
template <class T>
struct FitModes {
  static constexpr int lanes = 32;
  static constexpr Real<T> dependent = 1000 * epsilon<T>;
  struct Scratch {
    Native<T> parts[lanes];
  };
  CsrPattern members;
  In<T> modes;
  BlocksLayout<T> tentative;
  Out<T> coarse_modes;

  KRYLITH_INLINE void operator()(auto team, Count aggregate) const {
    const int size = tentative.height, count = tentative.width;
    const Count first = members.offsets[aggregate];
    const Index rows = (members.offsets[aggregate + 1] - first) * size;
    // Each lane keeps to its own rows.
    const auto for_rows = [&](auto visit) {
      for (Index k = team.lane; k < rows; k += team.size) {
        const Count node = members.columns[first + k / size];
        visit(tentative.values + (tentative.offsets[node] * size + k % size) * count,
              (node * size + k % size) * count);
      }
    };
    const auto dot = [&](int m, int n) {
      Native<T> sum{};
      for_rows([&](const Native<T>* q, Count) { sum += conjugate(q[m]) * q[n]; });
      team.sync();
      team.scratch.parts[team.lane] = sum;
      team.sync();
      sum = Native<T>{};
      for (int lane = 0; lane < team.size; ++lane) sum += team.scratch.parts[lane];
      return sum;
    };
    for_rows([&](Native<T>* q, Count source) {
      for (int m = 0; m < count; ++m) q[m] = modes[source + m];
    });
    Native<T>* r = coarse_modes + aggregate * count * count;
    for (int n = 0; n < count; ++n) {
      Real<T> removed = 0;
      for (int m = 0; m < count; ++m) {
        const Native<T> overlap = m < n ? dot(m, n) : Native<T>{};
        if (m < n) for_rows([&](Native<T>* q, Count) { q[n] -= overlap * q[m]; });
        if (team.lane == 0) r[m * count + n] = overlap;
        removed += magnitude(overlap);
      }
      const Real<T> left = std::sqrt(real_part(dot(n, n))), norm = left > dependent * removed ? left : 0;
      for_rows([&](Native<T>* q, Count) { q[n] = q[n] * guarded_ratio<Real<T>>(1, norm); });
      if (team.lane == 0) r[n * count + n] = norm;
    }
  }
};

/// Turns A T into P = (I - omega D^-1 A) T. Launched over the scalar rows.
template <class T>
struct SmoothProlongator {
  int lanes;
  In<T> left, right;
  Real<T> omega;
  BlocksLayout<T> tentative, p;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    const Index node = static_cast<Index>(i) / p.height, r = i - node * p.height;
    const Native<T> step = left[i] * right[i] * omega;
    const BlockRow<T> own = tentative.row(node), row = p.row(node);
    for (Index j = team.lane; j < row.length * p.width; j += team.size) {
      const Index k = j / p.width, c = j - k * p.width;
      const bool is_own = own.length > 0 && own.columns[0] == row.columns[k];
      row(k, r, c) = (is_own ? own(0, r, c) : Native<T>{}) - step * row(k, r, c);
    }
  }
};

/// The same for one unknown a node and constant T, where a row of P is short enough to need no product.
/// Weak couplings count as diagonal, and only the `most` largest entries stay; both keep the row's sum.
/// Rows are written to ELL of that width.
template <class T>
struct SmoothConstants {
  static constexpr int lanes = 1, capacity = sizeof(T) > 8 ? 7 : 11;
  struct Scratch {
    Native<T> sums[capacity];
    Index aggregates[capacity];
  };
  StrengthGraph graph;
  In<T> values, left, right;
  In<Index> aggregates;
  Real<T> omega;
  int most;
  Out<Index> columns;
  Out<T> weights;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    auto& [sums, names] = team.scratch;
    int count = aggregates[i] >= 0;
    names[0] = aggregates[i], sums[0] = Native<T>{};
    Native<T> diagonal{};
    for (Count k = graph.offsets[i], end = graph.offsets[i + 1]; k < end; ++k) {
      const Index aggregate = aggregates[graph.columns[k]];
      if (graph.strength[k] == 0) {
        diagonal += values[k];
      } else if (aggregate >= 0) {
        int place = 0;
        while (place < count && names[place] != aggregate) ++place;
        if (place == count && count < capacity) names[count] = aggregate, sums[count++] = Native<T>{};
        sums[place < capacity ? place : 0] += values[k];
      }
    }
    const Native<T> one = Real<T>{1}, inverse = left[i] * right[i], filtered = diagonal * inverse;
    const Native<T> step = inverse * omega / (real_part(filtered) > Real<T>(0.25) ? filtered : one);
    Native<T> total{}, dropped{};
    for (int k = 0; k < count; ++k) {
      total += sums[k] = k == 0 && aggregates[i] >= 0 ? one - step * (sums[k] + diagonal) : -step * sums[k];
    }
    while (count > most) {
      int least = count - 1;
      for (int k = 1; k < count; ++k) least = magnitude(sums[k]) < magnitude(sums[least]) ? k : least;
      dropped += sums[least];
      --count, sums[least] = sums[count], names[least] = names[count];
    }
    const Native<T> scale = guarded_ratio(total, total - dropped);
    for (int k = 0; k < most; ++k) {
      int rank = k < count ? 0 : k;
      for (int other = 0; other < count && k < count; ++other) rank += names[other] < names[k];
      columns[Count{rank} * graph.rows + i] = k < count ? names[k] : -1;
      weights[Count{rank} * graph.rows + i] = k < count ? sums[k] * scale : Native<T>{};
    }
  }
};

template <class T>
using AggregationKernelsOf = List<FillIdentities<T>, RigidBodyModes<T>, InterleaveModes<T>, FitModes<T>,
                                  SmoothProlongator<T>, SmoothConstants<T>>;

using AggregationKernels = List<JoinNeighbours, StrengthAsWeights, ProposePairs, AcceptPairs, FindLeaders,
                                Rename, FlagAggregated, ListAggregates, ForEachScalar<AggregationKernelsOf>>;

}  // namespace krylith::kernels
