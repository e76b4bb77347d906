// What smoothers need beyond products: an estimate of the spectrum, and Gauss-Seidel by colours.
#pragma once

#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

/// Random values, larger in the rows with a large Gershgorin radius: the top eigenvector often sits on a
/// few bad elements, where an even start would take many steps to find it.
template <class T, class P>
struct RandomStart {
  In<Real<T>> radii;
  Real<T> largest_radius;

  Out<P> v;

  KRYLITH_INLINE void operator()(Count i) const {
    const float weight = squared_magnitude(squared_magnitude(radii[i] / largest_radius));
    v[i] = Real<P>(static_cast<std::int32_t>(hash(i + 1)) * 0x1p-31F * weight);
  }
};

template <class P>
struct LanczosScalars {
  P dots[2];  ///< (z, A z) and one that is not used, where z is v, or M v with a preconditioner
  P norm[2];  ///< (v, z) and the same
};

/// Overwrites the previous Lanczos vector with the next. Vectors are stored beside their norms, not scaled.
/// Without `orthogonal`, it is a step of the power method.
template <class P>
struct LanczosStep {
  using Lane = P;
  using Sum = Sums<Native<P>, 1>;
  LanczosScalars<P>* step;
  bool first, orthogonal;
  Real<P> norm_before_first;  ///< Zero at the very start
  In<P> product, v;
  Out<P> previous;
  Real<P> of_product = 0, of_v = 0, of_previous = 0;

  KRYLITH_INLINE bool prepare(int) {
    const Real<P> square = real_part(In<P>(step->norm)[0]);
    const Real<P> before = first ? norm_before_first : real_part(In<P>(step[-1].norm)[0]);
    of_product = guarded_ratio<Real<P>>(1, std::sqrt(square));
    if (orthogonal) of_v = guarded_ratio(real_part(In<P>(step->dots)[0]), square) * of_product;
    if (orthogonal) of_previous = std::sqrt(guarded_ratio(square, before));
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto next = at(product) * of_product - at(v) * of_v - at(previous) * of_previous;
    sum[0] += squared_magnitude(next);
    at.store(previous, next);
  }
  KRYLITH_INLINE void finish(const Sum& sum) const { Out<P>(step[1].norm)[0] = sum[0]; }
};

/// Relaxes the rows of one colour, of a matrix with a unit diagonal.
template <class P>
struct Relax {
  CsrLayout<P> a;
  In<Index> rows;
  In<P> b;
  Out<P> x;

  KRYLITH_INLINE void operator()(Count k) const {
    const Index i = rows[k];
    Native<P> residual = b[i];
    a.for_each(i, [&](Index j, Native<P> value) { residual -= value * x[j]; });
    x[i] += residual;
  }
};

}  // namespace krylith::kernels
