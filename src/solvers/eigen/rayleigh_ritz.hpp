// The small dense problem inside LOBPCG. It is solved on the host, in double precision.
#pragma once

#include <optional>
#include <vector>

#include "krylith/utils/types.hpp"

namespace krylith {

/// Stored by columns. S is double or its complex type.
template <class S>
struct SmallMatrix {
  SmallMatrix(Index rows, Index cols) : rows(rows), cols(cols), values(Count{rows} * cols) {}
  S& operator()(Count i, Count j) { return values[j * rows + i]; }
  const S& operator()(Count i, Count j) const { return values[j * rows + i]; }

  Index rows, cols;
  std::vector<S> values;
};

template <class S>
struct RitzBasis {
  std::vector<double> values;  ///< Rising
  /// In terms of the old basis, and orthonormal: the Ritz vectors, and then the directions that they came
  /// from.
  SmallMatrix<S> coefficients;
};

/// The `count` smallest Ritz pairs of a basis S, given the lower triangles of S^H A S and S^H B S, whose
/// entries are good to `epsilon`. The directions are those of the columns in `moving`. What rounding has made
/// of dependent columns is left out. Nothing, if fewer than `count` remain, or B is indefinite.
template <class S>
std::optional<RitzBasis<S>> rayleigh_ritz(SmallMatrix<S> projected, SmallMatrix<S> gram, Index count,
                                          const std::vector<Index>& moving, double epsilon);

}  // namespace krylith
