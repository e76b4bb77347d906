// Kernels that merge the sorted rows of two matrices of one shape.
#pragma once

#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

/// Calls visit(column, position in a, position in b) along row i of the union. An absent entry is at -1.
KRYLITH_INLINE void for_each_in_union(const CsrPattern& a, const CsrPattern& b, Count i, auto visit) {
  Count k = a.offsets[i], m = b.offsets[i];
  const Count a_end = a.offsets[i + 1], b_end = b.offsets[i + 1];
  while (k < a_end && m < b_end) {
    const Index left = a.columns[k], right = b.columns[m];
    visit(smaller(left, right), left <= right ? k : -1, right <= left ? m : -1);
    k += left <= right, m += right <= left;
  }
  for (; k < a_end; ++k) visit(a.columns[k], k, -1);
  for (; m < b_end; ++m) visit(b.columns[m], -1, m);
}

struct CountUnion {
  CsrPattern a, b;
  Out<Index> lengths;

  KRYLITH_INLINE void operator()(Count i) const {
    Index length = 0;
    for_each_in_union(a, b, i, [&](Index, Count, Count) { ++length; });
    lengths[i] = length;
  }
};

struct ListUnion {
  CsrPattern a, b;
  Offsets offsets;
  Out<Index> columns;

  KRYLITH_INLINE void operator()(Count i) const {
    Count k = offsets[i];
    for_each_in_union(a, b, i, [&](Index column, Count, Count) { columns[k++] = column; });
  }
};

/// alpha A + beta B. As in BLAS, the values of a matrix whose factor is zero are not read.
template <class T>
struct WeightedSum {
  Native<T> alpha;
  CsrLayout<T> a;
  Native<T> beta;
  CsrLayout<T> b;

  KRYLITH_INLINE Native<T> operator()(Count in_a, Count in_b) const {
    constexpr Native<T> zero{};
    return (in_a < 0 || alpha == zero ? zero : alpha * a.values[in_a]) +
           (in_b < 0 || beta == zero ? zero : beta * b.values[in_b]);
  }
};

template <class T>
struct AddOnUnion {
  WeightedSum<T> sum;
  Offsets offsets;
  Out<Index> columns;
  Out<T> values;

  KRYLITH_INLINE void operator()(Count i) const {
    Count k = offsets[i];
    for_each_in_union(sum.a, sum.b, i, [&](Index column, Count in_a, Count in_b) {
      columns[k] = column, values[k++] = sum(in_a, in_b);
    });
  }
};

/// Launched over the entries.
template <class T>
struct AddOnOnePattern {
  WeightedSum<T> sum;
  Out<T> values;

  KRYLITH_INLINE void operator()(Count k) const { values[k] = sum(k, k); }
};

/// Adds a hash for each entry above the diagonal, and subtracts its mirror image's for each one below. That
/// is zero for a symmetric pattern, and for one other in 2^64, and far cheaper than to look each mirror image
/// up.
struct HashAsymmetry {
  using Sum = std::uint64_t;
  CsrPattern a;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& sum) const {
    for (Count k = a.offsets[i], end = a.offsets[i + 1]; k < end; ++k) {
      const Count j = a.columns[k];
      std::uint64_t key = smaller(i, j) << 32 | larger(i, j);
      for (int round = 0; round < 3; ++round) key = (key ^ key >> 32) * 0x9e3779b97f4a7c15;
      sum += (key ^ key >> 32) * ((j > i) - (j < i));
    }
  }
};

}  // namespace krylith::kernels
