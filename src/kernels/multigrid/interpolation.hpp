// Extended+i interpolation as a product of two sparse matrices, and truncation.
// Li, Sjogreen and Yang, SIAM J. Sci. Comput. 43 (2021), "MM-ext+i".
#pragma once

#include <cstring>

#include "krylith/kernels/conversion.hpp"
#include "krylith/kernels/multigrid/strength.hpp"

namespace krylith::kernels {

/// The right factor: a fine node's strong couplings to coarse nodes, and the identity for a coarse node.
template <class T>
struct CoarseCouplings {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  StrengthGraph graph;
  In<T> values;
  In<Index> coarse;  ///< Each node's coarse number, or -1

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    if (coarse[i] >= 0) return visit(coarse[i], Native<T>(Real<T>{1}));
    graph.for_each(i, [&](Index j, Count k) {
      if (coarse[j] >= 0) visit(coarse[j], values[k]);
    });
  }
};

template <class T>
struct SumRows {
  CsrLayout<T> a;
  Out<T> sums;

  KRYLITH_INLINE void operator()(Count i) const {
    Native<T> sum{};
    a.for_each(i, [&](Index, Native<T> value) { sum += value; });
    sums[i] = sum;
  }
};

/// The left factor, on A's pattern: how much of each fine neighbour's coarse couplings a node takes over.
template <class T>
struct DistributeCouplings {
  CoarseCouplings<T> a;
  In<T> coarse_sums;
  In<Index> fields;
  Out<T> weights;
  Out<std::uint8_t> mask;

  KRYLITH_INLINE void operator()(Count i) const {
    const StrengthGraph& graph = a.graph;
    const Count begin = graph.offsets[i], end = graph.offsets[i + 1];
    const bool is_coarse = a.coarse[i] >= 0;
    const Native<T> one = Real<T>{1};
    Native<T> diagonal{};
    for (Count k = begin; k < end; ++k) {
      const Index j = graph.columns[k];
      const bool strong = graph.strength[k] != 0,
                 spreads = !is_coarse && strong && a.coarse[j] < 0 && !(coarse_sums[j] == Native<T>{});
      mask[k] = j == i || spreads;
      weights[k] = one;
      if (is_coarse || (fields && fields[j] != fields[i])) continue;
      if (spreads) {
        const Count mirror = graph.find(j, i);
        const Native<T> back =
            mirror >= 0 && real_part(a.values[mirror] / coarse_sums[j]) > 0 ? a.values[mirror] : Native<T>{};
        weights[k] = a.values[k] / (coarse_sums[j] + back);
        diagonal += weights[k] * back;
      } else if (!strong || a.coarse[j] < 0) {
        diagonal += a.values[k];
      }
    }
    const Native<T> scale = guarded_ratio(-one, diagonal);
    for (Count k = begin; k < end && !is_coarse; ++k) weights[k] = weights[k] * scale;
  }
};

/// Each row's `most` largest entries, scaled to keep its sum.
template <class T>
struct Truncated {
  using Scalar = T;
  static constexpr bool padded_with_zeros = false;
  CsrLayout<T> p;
  int most;

  KRYLITH_INLINE void for_each(Count i, auto visit) const {
    const Count begin = p.offsets[i];
    const Index length = p.offsets[i + 1] - begin;
    if (length <= most) return p.for_each(i, visit);
    const Native<T>* values = p.values + begin;
    // Entries are ordered by size, and equal ones by a hash, so that no direction is preferred.
    const auto key = [&](Index k) {
      const float size = magnitude(values[k]);
      std::uint32_t bits = 0;
      memcpy(&bits, &size, sizeof bits);
      return std::uint64_t{bits >> 8} << 32 | hash(i * 31 + k);
    };
    std::uint64_t least = ~0ULL;
    for (int round = 0; round < most; ++round) {
      std::uint64_t next = 0;
      for (Index k = 0; k < length; ++k) next = key(k) < least ? larger(next, key(k)) : next;
      least = next;
    }
    Native<T> all{}, kept{};
    for (Index k = 0; k < length; ++k) all += values[k], kept += key(k) >= least ? values[k] : Native<T>{};
    const Native<T> scale = guarded_ratio(all, kept);
    for (Index k = 0; k < length; ++k) {
      if (key(k) >= least) visit(p.columns[begin + k], values[k] * scale);
    }
  }
};

struct TruncateLengths {
  Offsets offsets;
  Index most;
  Out<Index> lengths;

  KRYLITH_INLINE void operator()(Count i) const {
    lengths[i] = smaller<Count>(offsets[i + 1] - offsets[i], most);
  }
};

/// The field of each unknown: at first its place in its node, and then what it had on the level above.
struct AssignFields {
  In<Index> coarse, fine_fields;
  int block_size;
  Out<Index> fields;

  KRYLITH_INLINE void operator()(Count i) const {
    if (!coarse) {
      fields[i] = i % block_size;
    } else if (coarse[i] >= 0) {
      fields[coarse[i]] = fine_fields[i];
    }
  }
};

template <class T>
using InterpolationKernelsOf =
    List<ToCsr<CoarseCouplings<T>>, SumRows<T>, DistributeCouplings<T>, CopyEntries<Truncated<T>>>;

using InterpolationKernels = List<TruncateLengths, AssignFields, ForEachScalar<InterpolationKernelsOf>>;

}  // namespace krylith::kernels
