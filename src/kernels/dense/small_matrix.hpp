// A matrix of up to Size x Size that a team holds in its scratch memory. Each lane owns some of the rows, and
// works on a whole column at a time, with zeros where there is nothing to do: loops of a fixed length are a
// few SIMD instructions on the host, and stay in registers on a GPU.
#pragma once

#include "krylith/kernels/dense/sums.hpp"
#include "krylith/kernels/shapes.hpp"

// Keeps the host compiler from unrolling a short loop with a condition before it can vectorize it.
#if defined(_OPENMP) && !defined(__CUDACC__)
#define KRYLITH_SIMD _Pragma("omp simd")
#else
#define KRYLITH_SIMD
#endif

namespace krylith::kernels {

template <class T, int Size>
struct SmallScratch {
  /// An odd stride spreads a row over a GPU's banks. The largest scratch has no room for it on every GPU.
  static constexpr int stride = Size * Size * sizeof(T) < 1 << 16 ? Size + 1 : Size;
  alignas(64) Native<T> values[Size * stride];
};

/// A team of several lanes must have sum(value) and from_lane(value, lane), which all its lanes call.
template <class T, int Size, class Team>
struct SmallMatrix {
  using V = Native<T>;
  static constexpr bool alone = Team::size == 1;
  static constexpr int slots = Size / Team::size, stride = alone ? Size : SmallScratch<T, Size>::stride;
  /// A CPU copies long columns whole, and goes through them in stages, to skip the rows that are done.
  static constexpr bool is_long = alone && Size > 16;
  static constexpr int stage = is_long ? 16 : Size;  // NOLINT(bugprone-branch-clone): equal for one size only
  /// A lane's share of a column.
  using Column = V[slots];

  Team team;
  int rows, cols;
  const V *next = nullptr,
          *output = nullptr;  ///< Where the following matrix lies, and where this one will go

  /// One column of each, so that a CPU's memory works while it computes.
  KRYLITH_INLINE void prefetch([[maybe_unused]] int j) const {
#ifndef __CUDA_ARCH__
    for (int i = j * rows; is_long && i < (j + 1) * rows; i += 64 / sizeof(V))
      __builtin_prefetch(next + i, 0, 2), __builtin_prefetch(output + i, 1, 2);
#endif
  }

  [[nodiscard]] KRYLITH_INLINE int row(int slot) const { return slot * Team::size + team.lane; }
  KRYLITH_INLINE V& operator()(int i, int j) const { return team.scratch.values[j * stride + i]; }

  template <class Sum>
  KRYLITH_INLINE Sum over_lanes(Sum mine) const {
    if constexpr (alone) {
      return mine;
    } else {
      return team.sum(mine);
    }
  }

  KRYLITH_INLINE V entry(const Column& x, int i) const {
    if constexpr (alone) {
      return x[i];
    } else {
      static_assert(slots <= 2);
      return team.from_lane(i < Team::size ? x[0] : x[slots - 1], i % Team::size);
    }
  }

  /// x = factor times column j in the rows from `begin` up to `end`, and zero elsewhere.
  template <class Factor>
  KRYLITH_INLINE void take(int j, int begin, int end, Factor factor, Column& x) const {
    KRYLITH_SIMD
    for (int s = 0; s < slots; ++s) {
      const V value = (*this)(row(s), j) * factor;
      x[s] = (row(s) >= begin) & (row(s) < end) ? value : V{};
    }
  }

  /// Writes x to column j, from row `begin` on.
  KRYLITH_INLINE void put(const Column& x, int j, int begin) const {
    KRYLITH_SIMD
    for (int s = 0; s < slots; ++s) {
      if (row(s) >= begin) (*this)(row(s), j) = x[s];
    }
  }

  /// x -= tau v (v^H x)
  KRYLITH_INLINE void reflect(const Column& v, V tau, V* x) const {
    Column terms;
    for (int s = 0; s < slots; ++s) terms[s] = conjugate(v[s]) * x[s];
    const V factor = tau * over_lanes(add_by_halves(terms));
    for (int s = 0; s < slots; ++s) x[s] -= v[s] * factor;
  }

  /// The reflector that is stored below the diagonal of column k.
  KRYLITH_INLINE void take_reflector(int k, Column& v) const {
    take(k, k + 1, Size, Real<T>{1}, v);
    KRYLITH_SIMD
    for (int s = 0; s < slots; ++s) v[s] = row(s) == k ? V(1) : v[s];
  }

  KRYLITH_INLINE void load(const V* __restrict from, bool by_rows) const {
    for (int j = 0; j < cols && rows < Size; ++j) put(Column{}, j, rows);
    if (by_rows) {
      KRYLITH_UNROLL(8)
      for (int i = 0; i < rows; ++i) {
        for (int s = 0; s < slots && row(s) < cols; ++s) (*this)(i, row(s)) = from[i * cols + row(s)];
      }
    } else if constexpr (is_long) {
      for (int j = 0; j < cols; ++j) memcpy(&(*this)(0, j), from + j * rows, rows * sizeof(V));
    } else {
      KRYLITH_UNROLL(8)
      for (int j = 0; j < cols; ++j) {
        KRYLITH_SIMD
        for (int s = 0; s < slots; ++s) {
          if (row(s) < rows) (*this)(row(s), j) = from[j * rows + row(s)];
        }
      }
    }
    team.sync();
  }

  /// By columns.
  KRYLITH_INLINE void store(V* __restrict to) const {
    KRYLITH_UNROLL(4)
    for (int j = 0; j < cols; ++j) {
      if constexpr (is_long) {
        memcpy(to + j * rows, &(*this)(0, j), rows * sizeof(V));
      } else {
        KRYLITH_SIMD
        for (int s = 0; s < slots; ++s) {
          if (row(s) < rows) to[j * rows + row(s)] = (*this)(row(s), j);
        }
      }
    }
  }
};

/// What the kernels over a batch share: one team for each matrix.
template <class T, int Size>
struct SmallMatrixKernel {
  static constexpr int lanes = Size < 32 ? Size : 32;
  static constexpr Count grain = 4096 / (Size * Size);
  static constexpr bool vectorizes = !is_complex<T>;
  using Scratch = SmallScratch<T, Size>;
};

}  // namespace krylith::kernels
