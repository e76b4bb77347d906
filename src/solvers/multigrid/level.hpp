// One level during set-up, in the user's precision.
#pragma once

#include "krylith/base/storage/blocks.hpp"

namespace krylith {

/// What was measured on a level, which an update keeps for as long as the rows stay close to what they were.
template <class T>
struct Calibration {
  Array<T> left, right;
  Array<Real<T>> radii;
  double spectral_radius;
};

template <class T>
struct Level {
  /// A coarse level comes with the noise in its diagonal. See kernels::FindScales.
  Level(Blocks<T> matrix, bool by_row_norm, const Array<Real<T>>& noise = {});

  Blocks<T> a;
  Array<T> left, right;  ///< The diagonal scales that give `a` a unit diagonal
  Array<Real<T>> radii;  ///< Gershgorin's, of the scaled rows
  double radius;         ///< The largest of them
  double contrast;       ///< The largest diagonal entry over the smallest, among rows that are coupled
  int typical_exponent;  ///< Of the scales

  [[nodiscard]] Index unknowns() const { return a.rows * a.height; }
  /// Whether the rows seem to have been multiplied by unrelated factors. `scalars` is `a` in CSR.
  [[nodiscard]] bool has_scaled_rows(const CheckedCsr<T>& scalars) const;
  void divide_columns_by_diagonal(const Blocks<T>& matrix) const;
  /// Takes over the old scales if no row has changed much, and then returns the spectral radius with them.
  std::optional<double> keep_if_close(const Calibration<T>& old);
  /// The level below this one, given its matrix and the restriction to it.
  [[nodiscard]] Level next(Blocks<T> matrix, const Blocks<T>& restriction, bool by_row_norm) const;
};

}  // namespace krylith
