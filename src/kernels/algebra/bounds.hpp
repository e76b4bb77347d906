// Gershgorin's discs of a sparse matrix.
#pragma once

#include "krylith/kernels/dense/sums.hpp"
#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

/// The maximum of values of either sign, as a Sum. It is NaN if one of them is.
struct Highest {
  static constexpr std::uint64_t middle = 1ULL << 63;
  std::uint64_t rank;

  KRYLITH_INLINE void add(double value) {
    *this += {value < 0 ? middle - rank_of(value) : middle + rank_of(value)};
  }
  KRYLITH_INLINE void operator+=(const Highest& other) { rank = larger(rank, other.rank); }
  [[nodiscard]] double value() const {
    return rank < middle ? -size_of_rank(middle - rank) : size_of_rank(rank - middle);
  }
};

/// The largest sum of magnitudes in a row; or, for discs, how far right and how far left they reach.
template <class T>
struct BoundRows {
  using Sum = Sums<Highest, 2>;
  SegmentedRows rows;
  CsrLayout<T> a;
  bool discs;
  Sum* result;

  KRYLITH_INLINE double term(Count k) const { return magnitude(load_once(a.values + k)); }
  KRYLITH_INLINE void operator()(Count i, double total, Sum& reach) const {
    const Count k = discs ? a.find(i, i) : -1;
    const Native<T> centre = k < 0 ? Native<T>{} : a.values[k];
    const double radius = total - magnitude(centre);
    reach[0].add(radius + real_part(centre));
    reach[1].add(radius - real_part(centre));
  }
};

/// One task adds up the magnitudes in each column, which takes a CPU far less time than a transposition.
template <class T>
struct SumColumnsInOrder {
  CsrLayout<T> a;
  Out<double> sums;

  KRYLITH_INLINE void operator()(Count /*task*/) const {
    for (Count k = 0, end = a.offsets[a.rows]; k < end; ++k) sums[a.columns[k]] += magnitude(a.values[k]);
  }
};

}  // namespace krylith::kernels
