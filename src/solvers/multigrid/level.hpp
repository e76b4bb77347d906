// One level during set-up, in the user's precision.
#pragma once

#include "krylith/base/storage/blocks.hpp"

namespace krylith {

inline double knob(const char* name, double otherwise) {
  const char* v = getenv(name);
  return v ? atof(v) : otherwise;
}

template <class T>
struct Level {
  /// A coarse level comes with the noise in its diagonal. See kernels::FindScales.
  Level(Blocks<T> matrix, bool by_row_norm, const Array<Real<T>>& noise = {});

  Blocks<T> a;
  Array<T> left, right;  ///< The diagonal scales that give `a` a unit diagonal
  Array<Real<T>> radii;  ///< Gershgorin's, of the scaled rows
  double radius;         ///< The largest of them
  int typical_exponent;  ///< Of the scales

  [[nodiscard]] Index unknowns() const { return a.rows * a.height; }
  /// The level below this one, given its matrix and the restriction to it.
  [[nodiscard]] Level next(Blocks<T> matrix, const Blocks<T>& restriction, bool by_row_norm) const;
};

}  // namespace krylith
