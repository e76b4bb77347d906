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
  P dots[2];       ///< (v, A v) and (A v, A v)
  Native<P> norm;  ///< (v, v)
};

/// Overwrites the previous Lanczos vector with the next. Vectors are stored beside their norms, not scaled.
/// Without `orthogonal`, it is a step of the power method.
template <class P>
struct LanczosStep {
  using Lane = P;
  using Sum = Sums<Native<P>, 1>;
  LanczosScalars<P>* step;
  bool first, orthogonal;
  In<P> product, v;
  Out<P> previous;
  Real<P> of_product = 0, of_v = 0, of_previous = 0;

  KRYLITH_INLINE bool prepare(int) {
    const Real<P> square = real_part(step->norm);
    of_product = guarded_ratio<Real<P>>(1, std::sqrt(square));
    if (orthogonal) of_v = guarded_ratio(real_part(In<P>(step->dots)[0]), square) * of_product;
    if (orthogonal && !first) of_previous = std::sqrt(guarded_ratio(square, real_part(step[-1].norm)));
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto next = at(product) * of_product - at(v) * of_v - at(previous) * of_previous;
    sum[0] += squared_magnitude(next);
    at.store(previous, next);
  }
  KRYLITH_INLINE void finish(const Sum& sum) const { step[1].norm = sum[0]; }
};

/// Gives a node the lowest colour that its neighbours lack, once those that outrank it have theirs, so the
/// result does not depend on timing. Jones and Plassmann, SIAM J. Sci. Comput. 14 (1993).
struct Colour {
  struct Sum {
    Count waiting, colours;
    KRYLITH_INLINE void operator+=(const Sum& other) {
      waiting += other.waiting, colours = larger(colours, other.colours);
    }
  };
  CsrPattern a, transpose;
  Out<Index> colours;  ///< -1 at first
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& sum) const {
    Index colour = colours[i];
    for (Index first = 0; colour < 0; first += 32) {
      std::uint32_t taken = 0;
      if (!survey(a, i, first, taken) || !survey(transpose, i, first, taken)) break;
      if (taken != ~0U) publish(colours[i], colour = first + count_bits(taken & ~(taken + 1)));
    }
    sum += {colour < 0, colour + 1};
  }

 private:
  KRYLITH_INLINE bool survey(const CsrPattern& graph, Count i, Index first, std::uint32_t& taken) const {
    for (Count k = graph.offsets[i], end = graph.offsets[i + 1]; k < end; ++k) {
      if (hash(graph.columns[k]) <= hash(i)) continue;
      const Index colour = peek(colours[graph.columns[k]]);
      if (colour < 0) return false;
      if (colour >= first && colour < first + 32) taken |= 1U << (colour - first);
    }
    return true;
  }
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
