// Kernels over a lower triangle that is packed row after row.
#pragma once

#include "krylith/kernels/vectors/line_sums.hpp"

namespace krylith::kernels {

/// The product with a symmetric or Hermitian matrix, for a CPU, which reads each row once and uses it twice.
/// Each band of rows leaves its own part of every entry of the product.
template <class T>
struct MirroredBands {
  using V = Native<T>;
  static constexpr bool vectorizes = true;
  static constexpr int grain = 1;
  In<T> a;
  Count n, bands;
  bool conjugates_lower, conjugates_upper;
  In<T> x;
  Out<T> parts;

  /// The bands have about equal numbers of entries.
  KRYLITH_INLINE Count first_row(Count band) const {
    return n * std::sqrt(static_cast<double>(band) / bands);
  }

  KRYLITH_INLINE void operator()(Count band) const {
    V* __restrict part = parts + band * n;
    for (Count j = 0; j < n; ++j) part[j] = V{};
    for (Count i = first_row(band), end = first_row(band + 1); i < end; ++i) {
      const V* __restrict row = a + triangle(i), factor = x[i];
      for (Count j = 0; j < i; ++j) part[j] += conjugate_if(conjugates_upper, row[j]) * factor;
      part[i] = sum_terms(0, i + 1, [&](Count j) { return conjugate_if(conjugates_lower, row[j]) * x[j]; });
    }
  }
};

/// The product with the mirror image of the triangle, or with both, for a GPU, whose twin reads it once in
/// square tiles. As in PiecewiseSums, index p * n + i is the part of entry i that comes from piece p of x.
template <class T>
struct PackedTiles {
  using V = Native<T>;
  static constexpr int side = sizeof(T) > 4 ? 64 : 128;
  In<T> a;
  Count n;
  bool has_lower;
  bool conjugates_lower, conjugates_upper;
  In<T> x;
  V alpha, beta;
  Out<T> y;

  KRYLITH_INLINE void store(Count index, V total) const {
    y[index] = beta == V{} ? alpha * total : alpha * total + beta * y[index];
  }
  KRYLITH_INLINE void operator()(Count index) const {
    const Count i = index % n, first = index / n * side;
    V total{};
    for (Count j = first; j < smaller(first + side, n); ++j) {
      if (has_lower && j <= i) {
        total += conjugate_if(conjugates_lower, a[triangle(i) + j]) * x[j];
      } else if (j >= i) {
        total += conjugate_if(conjugates_upper, a[triangle(j) + i]) * x[j];
      }
    }
    store(index, total);
  }
};

/// Between a vector and a row, a column or the diagonal.
template <class T>
struct CopyPackedLine {
  Out<T> a;
  bool mirrored, hermitian;
  Index row, column;  ///< A negative one runs with the vector's index
  Out<T> v;
  bool into_matrix;

  KRYLITH_INLINE void operator()(Count k) const {
    const Count i = row < 0 ? k : row, j = column < 0 ? k : column;
    Native<T>& stored = a[triangle(larger(i, j)) + smaller(i, j)];
    const bool present = mirrored || j <= i, conjugates = hermitian && j > i;
    if (!into_matrix) {
      v[k] = present ? conjugate_if(conjugates, stored) : Native<T>{};
    } else if (present) {
      stored = conjugate_if(conjugates, v[k]);
    }
  }
};

template <class T>
struct FindZeroPivot {
  using Sum = FirstFault;
  In<T> a;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& first) const {
    if (a[triangle(i) + i] == Native<T>{}) first.note(i);
  }
};

/// Solves with one block on the diagonal, or its transpose; x may be b. Launched over one index.
template <class T>
struct SubstitutePacked {
  using V = Native<T>;
  static constexpr int lanes = 256, block = 64;
  struct Scratch {
    V a[triangle(block)], x[block];
  };
  In<T> a;
  Count first;
  int size;
  bool transposed, conjugated;
  In<T> b;
  Out<T> x;

  template <class Team>
  KRYLITH_INLINE void operator()(const Team& team, Count /*only*/) const {
    Scratch& own = team.scratch;
    const auto fetch = [&](int i, int j) {
      own.a[i * (i + 1) / 2 + j] = conjugate_if(conjugated, a[triangle(first + i) + first + j]);
    };
    if constexpr (Team::size == 1) {
      for (int i = 0; i < size; ++i) {
        for (int j = 0; j <= i; ++j) fetch(i, j);
      }
    } else {
      KRYLITH_UNROLL(16)
      for (int top = 0; top < block; top += lanes / block) {
        const int i = top + team.lane / block, j = team.lane % block;
        if (j <= i && i < size) fetch(i, j);
      }
    }
    for (int i = team.lane; i < size; i += team.size) own.x[i] = b[first + i];
    for (int step = 0; step < size; ++step) {
      team.sync();
      const int j = transposed ? size - 1 - step : step, row = triangle(j);
      if (team.lane >= size) continue;
      const V value = own.x[j] / own.a[row + j];
      if (team.lane == 0) x[first + j] = value;
      if (transposed) {
        for (int i = team.lane; i < j; i += team.size) own.x[i] -= own.a[row + i] * value;
      } else {
        for (int i = j + 1 + team.lane; i < size; i += team.size)
          own.x[i] -= own.a[i * (i + 1) / 2 + j] * value;
      }
    }
  }
};

}  // namespace krylith::kernels
