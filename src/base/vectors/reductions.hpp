// Reductions over all values of a vector or a block. They sum in double precision, and wait for the backend.
#pragma once

#include "krylith/base/local_vector.hpp"

namespace krylith {

/// The sum of conj(x) y, in the wider of the two precisions.
template <class T, class U>
requires(is_complex<T> == is_complex<U>) Wider<T, U> dot(const LocalVector<T>& x, const LocalVector<U>& y);
/// The sum of x y.
template <class T, class U>
requires(is_complex<T> == is_complex<U>) Wider<T, U> dot_unconjugated(const LocalVector<T>& x,
                                                                      const LocalVector<U>& y);

template <class T>
T sum(const LocalVector<T>& x);
/// The sum of the magnitudes. LocalVector::norm() is the 2-norm.
template <class T>
double one_norm(const LocalVector<T>& x);
/// The largest magnitude, or NaN if there is one.
template <class T>
double max_norm(const LocalVector<T>& x);

template <class R>
struct Extremum {
  R value;
  Count index;
};

/// The first of the smallest values, or the first NaN. An empty vector is an error.
template <std::floating_point R>
Extremum<R> minimum(const LocalVector<R>& x);
template <std::floating_point R>
Extremum<R> maximum(const LocalVector<R>& x);

/// Whether max |x - y| <= tolerance * max(max |x|, max |y|), and all values are finite.
template <class T>
bool approximately_equal(const LocalVector<T>& x, const LocalVector<T>& y, double tolerance);

}  // namespace krylith
