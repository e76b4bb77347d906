// Element-wise updates. The output comes last and may be an input; an empty one is made.
#pragma once

#include "krylith/base/local_vector.hpp"

namespace krylith {

/// x += value
template <class T>
void add_scalar(std::type_identity_t<T> value, LocalVector<T>& x);

/// z = a x y + b z. Where b is zero, z is not read.
template <class T>
void multiply_elements(std::type_identity_t<T> a, const LocalVector<T>& x, const LocalVector<T>& y,
                       std::type_identity_t<T> b, LocalVector<T>& z);
/// z = x y
template <class T>
void multiply_elements(const LocalVector<T>& x, const LocalVector<T>& y, LocalVector<T>& z) {
  multiply_elements(T{1}, x, y, T{}, z);
}
/// z = x / y
template <class T>
void divide_elements(const LocalVector<T>& x, const LocalVector<T>& y, LocalVector<T>& z);
template <class T>
void reciprocal(const LocalVector<T>& x, LocalVector<T>& y);

/// A negative real value is an error, unless the exponent is whole.
template <class T>
void power(const LocalVector<T>& x, Real<T> exponent, LocalVector<T>& y);
template <class T>
void exponential(const LocalVector<T>& x, LocalVector<T>& y);
/// A negative real value is an error.
template <class T>
void logarithm(const LocalVector<T>& x, LocalVector<T>& y);

/// Raises the values below the bound to it, and returns how many there were.
template <std::floating_point R>
Count apply_floor(std::type_identity_t<R> bound, LocalVector<R>& x);
/// Lowers the values above the bound to it, and returns how many there were.
template <std::floating_point R>
Count apply_ceiling(std::type_identity_t<R> bound, LocalVector<R>& x);
/// A target that is NaN stands for every NaN.
template <class T>
void replace_value(std::type_identity_t<T> target, std::type_identity_t<T> replacement, LocalVector<T>& x);

/// y = exp(x) / sum(exp(x)), without overflow
template <std::floating_point R>
void softmax(const LocalVector<R>& x, LocalVector<R>& y);
/// y = x - log(sum(exp(x)))
template <std::floating_point R>
void log_softmax(const LocalVector<R>& x, LocalVector<R>& y);

enum class Prefix { inclusive, exclusive };

/// y[i] = x[0] + ... + x[i], or up to x[i - 1] if exclusive
template <class T>
void prefix_sums(const LocalVector<T>& x, LocalVector<T>& y, Prefix prefix = Prefix::inclusive);

/// Values in [low, high), which depend only on the seed and their position: the same bits on every backend.
/// Real and imaginary parts are drawn separately, here and below.
template <class T>
void fill_uniform(LocalVector<T>& x, std::uint64_t seed, Real<T> low = 0, Real<T> high = 1);
/// The same on every backend, up to rounding.
template <class T>
void fill_normal(LocalVector<T>& x, std::uint64_t seed, Real<T> mean = 0, Real<T> deviation = 1);

}  // namespace krylith
