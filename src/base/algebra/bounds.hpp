// Bounds on the spectrum of a matrix in any format. Each is NaN if an entry is, and 0 for an empty matrix.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith {

struct SpectralBounds {
  double lowest, highest;
};

/// The real part of every eigenvalue lies between these two, up to rounding.
template <class T>
[[nodiscard]] SpectralBounds gershgorin_bounds(const LocalMatrix<T>& a);

namespace detail {

/// What infinity_norm(), one_norm() and max_norm() do for a format other than DENSE.
template <class T>
double sparse_infinity_norm(const LocalMatrix<T>& a);
template <class T>
double sparse_one_norm(const LocalMatrix<T>& a);
template <class T>
double sparse_max_norm(const LocalMatrix<T>& a);

}  // namespace detail
}  // namespace krylith
