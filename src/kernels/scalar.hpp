// Arithmetic that means the same on the host and in device code.
#pragma once

#include <cmath>

#include "krylith/utils/types.hpp"

#ifdef __CUDACC__
#define KRYLITH_INLINE __host__ __device__ __forceinline__
#else
// Forced, so that a kernel is compiled for the instruction set of the launcher that calls it.
#define KRYLITH_INLINE [[gnu::always_inline]] inline
#endif

#ifdef __CUDA_ARCH__
#define KRYLITH_PRAGMA(text) _Pragma(#text)
#define KRYLITH_UNROLL(times) KRYLITH_PRAGMA(unroll times)
#else
#define KRYLITH_UNROLL(times)
#endif

namespace krylith::kernels {

/// Laid out like std::complex, which compiles in device code but gives wrong answers there.
template <class R>
struct Complex {
  R re, im;

  Complex() = default;
  KRYLITH_INLINE Complex(R real, R imaginary = 0) : re(real), im(imaginary) {}
  template <class S>
  KRYLITH_INLINE explicit Complex(Complex<S> z) : re(z.re), im(z.im) {}
  Complex(std::complex<R> z) : re(z.real()), im(z.imag()) {}
  operator std::complex<R>() const { return {re, im}; }

  KRYLITH_INLINE Complex operator-() const { return {-re, -im}; }
  KRYLITH_INLINE Complex operator+(Complex z) const { return {re + z.re, im + z.im}; }
  KRYLITH_INLINE Complex operator-(Complex z) const { return {re - z.re, im - z.im}; }
  KRYLITH_INLINE Complex operator*(Complex z) const { return {re * z.re - im * z.im, re * z.im + im * z.re}; }
  KRYLITH_INLINE Complex operator*(R s) const { return {re * s, im * s}; }
  KRYLITH_INLINE Complex operator/(R s) const { return {re / s, im / s}; }
  KRYLITH_INLINE Complex operator/(Complex z) const {
    const R size = std::fabs(z.re) + std::fabs(z.im);  // Scaled, so that |z|^2 cannot overflow.
    const Complex unit = z / size;
    return *this * Complex(unit.re, -unit.im) / (size * (unit.re * unit.re + unit.im * unit.im));
  }
  KRYLITH_INLINE void operator+=(Complex z) { *this = *this + z; }
  KRYLITH_INLINE void operator-=(Complex z) { *this = *this - z; }
  KRYLITH_INLINE bool operator==(Complex z) const { return re == z.re && im == z.im; }
};

/// The type that stands for T inside a kernel.
template <class T>
using Native = std::conditional_t<is_complex<T>, Complex<Real<T>>, T>;

template <class T>
inline constexpr double epsilon = std::numeric_limits<Real<T>>::epsilon();

// The real forms of conjugate and squared_magnitude also serve SIMD packs.
template <class V>
KRYLITH_INLINE V conjugate(const V& v) {
  return v;
}
template <class R>
KRYLITH_INLINE Complex<R> conjugate(const Complex<R>& z) {
  return {z.re, -z.im};
}

template <class V>
KRYLITH_INLINE V squared_magnitude(const V& v) {
  return v * v;
}
template <class R>
KRYLITH_INLINE R squared_magnitude(const Complex<R>& z) {
  return z.re * z.re + z.im * z.im;
}

template <class R>
KRYLITH_INLINE R real_part(R v) {
  return v;
}
template <class R>
KRYLITH_INLINE R real_part(Complex<R> z) {
  return z.re;
}

template <class R>
KRYLITH_INLINE R imaginary_part(R /*v*/) {
  return 0;
}
template <class R>
KRYLITH_INLINE R imaginary_part(Complex<R> z) {
  return z.im;
}

template <class R>
KRYLITH_INLINE R magnitude(R v) {
  return std::fabs(v);
}
template <class R>
KRYLITH_INLINE R magnitude(Complex<R> z) {
  return std::hypot(z.re, z.im);
}

template <class V>
KRYLITH_INLINE bool is_finite(V v) {
  return v * V{} == V{};
}

/// a / b, or zero where that is not finite, so that a breakdown leaves the solution as it was.
template <class V>
KRYLITH_INLINE V guarded_ratio(V a, V b) {
  const V ratio = a / b;
  return is_finite(ratio) ? ratio : V{};
}

template <class V>
KRYLITH_INLINE V smaller(V a, V b) {
  return b < a ? b : a;
}
template <class V>
KRYLITH_INLINE V larger(V a, V b) {
  return a < b ? b : a;
}

KRYLITH_INLINE constexpr Count divide_up(Count n, Count divisor) { return (n + divisor - 1) / divisor; }

KRYLITH_INLINE std::uint32_t hash(std::uint32_t key) {
  key = (key ^ (key >> 16)) * 0x7feb352dU;
  key = (key ^ (key >> 15)) * 0x846ca68bU;
  return key ^ (key >> 16);
}

KRYLITH_INLINE int count_bits(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  return __builtin_popcount(bits);
#endif
}

}  // namespace krylith::kernels
