// Kernels over vectors.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

template <class T>
struct Fill {
  Out<T> y;
  Native<T> value;

  KRYLITH_INLINE void operator()(Count i) const { y[i] = value; }
};

/// y = a x + b y. Where b is zero, y is not read.
template <class T>
struct Axpby {
  using Lane = T;
  Native<T> a;
  In<T> x;
  Native<T> b;
  Out<T> y;

  KRYLITH_INLINE void operator()(auto at) const {
    at.store(y, b == Native<T>{} ? a * at(x) : a * at(x) + b * at(y));
  }
};

template <class T>
struct Conjugate {
  Out<T> y;

  KRYLITH_INLINE void operator()(Count i) const { y[i] = conjugate(y[i]); }
};

/// Changes precision, and counts the finite values that the new precision cannot hold.
template <class From, class To>
struct Convert {
  using Sum = Count;
  In<From> x;
  Out<To> y;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& overflows) const {
    const auto converted = static_cast<Native<To>>(x[i]);
    overflows += is_finite(x[i]) && !is_finite(converted);
    y[i] = converted;
  }
};

template <class T>
struct Dot {
  using Lane = T;
  using Sum = Sums<Native<T>, 1>;
  In<T> x, y;
  Sum* result;

  KRYLITH_INLINE void operator()(auto at, auto& sum) const { sum[0] += conjugate(at(x)) * at(y); }
};

/// A sum of squares that neither overflows nor underflows: tiny and huge values are scaled and summed
/// apart. J. L. Blue, "A portable Fortran program to find the Euclidean norm of a vector", 1978.
struct Squares {
  static constexpr double tiny_limit = 0x1p-480, huge_limit = 0x1p480, scale = 0x1p600;
  double tiny, middle, huge;

  KRYLITH_INLINE void add(double value) {
    const double size = std::fabs(value);
    if (size > huge_limit) {
      huge += squared_magnitude(size / scale);
    } else if (size < tiny_limit) {
      tiny += squared_magnitude(size * scale);
    } else {
      middle += size * size;
    }
  }
  template <class R>
  KRYLITH_INLINE void add(Complex<R> z) {
    add(z.re);
    add(z.im);
  }
  KRYLITH_INLINE void operator+=(const Squares& other) {
    tiny += other.tiny;
    middle += other.middle;
    huge += other.huge;
  }
  [[nodiscard]] double root() const {
    return std::hypot(std::sqrt(huge) * scale, std::hypot(std::sqrt(middle), std::sqrt(tiny) / scale));
  }
};

/// |x| and, if there are weights, |W x|.
template <class T>
struct Norms {
  using Sum = Sums<Squares, 2>;
  In<T> x;
  In<Real<T>> weights;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& sum) const {
    sum[0].add(x[i]);
    if (weights) sum[1].add(x[i] * weights[i]);
  }
};

template <class T>
struct FindNotFinite {
  using Sum = FirstFault;
  In<T> x;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& first) const {
    if (!is_finite(x[i])) first.note(i);
  }
};

template <class T>
using VectorKernelsOf = List<FindNotFinite<T>, Fill<T>, Axpby<T>, Conjugate<T>, Dot<T>, Norms<T>>;

template <class From, class To>
using ConversionsFromReal =
    List<Convert<From, To>, Convert<From, std::complex<To>>, Convert<From, std::complex<From>>,
         Convert<std::complex<From>, std::complex<To>>>;

struct VectorKernels : List<Fill<Index>, ForEachScalar<VectorKernelsOf>, ConversionsFromReal<float, double>,
                            ConversionsFromReal<double, float>> {};

}  // namespace krylith::kernels
