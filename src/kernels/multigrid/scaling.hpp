// A cycle works on L A R, with diagonal L and R that give it a unit diagonal. Its smoothers then need no
// diagonal, and its entries fit in single precision however A is scaled.
#pragma once

#include "krylith/kernels/blocks.hpp"
#include "krylith/kernels/epilogue.hpp"

namespace krylith::kernels {

/// The precision in which a hierarchy for T is stored by default.
template <class T>
using Reduced = std::conditional_t<is_complex<T>, std::complex<float>, float>;

struct ScaleSurvey {
  double radius;                     ///< Gershgorin's bound on the spectrum of L A R
  Largest<double> largest, inverse;  ///< Of the scales of rows that are not left to the smoother
  Sums<Count, 3> counts;
  enum { exponents, unknowns, unlike_scales };

  KRYLITH_INLINE void operator+=(const ScaleSurvey& other) {
    radius = larger(radius, other.radius), largest += other.largest, inverse += other.inverse,
    counts += other.counts;
  }
};

/// R is |d|^-1/2, and L is that over d's sign. d is the diagonal entry, or the row's 1-norm if that is asked
/// for or the diagonal entry is tiny. An unknown whose entry is below its `noise` is switched off.
template <class T>
struct FindScales {
  using Sum = ScaleSurvey;
  BlocksLayout<T> a;
  bool by_row_norm;
  In<Real<T>> noise;
  Out<T> left, right;
  Out<Real<T>> radii;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& survey) const {
    const Index node = static_cast<Index>(i) / a.height, r = i - node * a.height;
    const BlockRow<T> row = a.row(node);
    const Index own = row.find(node);
    const Native<T> diagonal = row.length > 0 && row.columns[own] == node ? row(own, r, r) : Native<T>{};
    const Native<T>* values = &row(0, r, 0);
    Real<T> norm = 0;
    KRYLITH_UNROLL(4)
    for (Count k = 0; k < Count{row.length} * a.width; ++k) norm += magnitude(values[k]);
    const Real<T> size = magnitude(diagonal),
                  divisor = by_row_norm || size <= norm * Real<T>(epsilon<T>) ? norm : size;
    const bool off = noise ? size <= noise[i] : divisor == 0;
    const Real<T> scale = off ? 0 : 1 / std::sqrt(divisor);
    right[i] = scale;
    left[i] = size > 0 ? conjugate(diagonal) / size * scale : Native<T>(scale);
    radii[i] = off ? 0 : norm / divisor;
    const bool coupled = radii[i] > Real<T>(1.5);
    survey += {radii[i],
               {coupled ? scale : 0},
               {coupled ? 1 / scale : 0},
               {{scale > 0 ? ilogb(static_cast<double>(scale)) : 0, !off, !(left[i] == right[i])}}};
  }
};

/// The largest relative change in any row's diagonal entry or 1-norm, from its scales and its radius.
template <class T>
struct MeasureDrift {
  using Sum = Largest<double>;
  In<T> left, old_left;
  In<Real<T>> radii, old_radii;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& drift) const {
    if (left[i] == old_left[i] && radii[i] == old_radii[i]) return;
    const Native<T> ratio = old_left[i] / left[i];
    const double growth = squared_magnitude(ratio),
                 turn = magnitude(ratio / magnitude(ratio) - Native<T>(Real<T>{1}));
    const double change =
        larger(std::fabs(growth - 1), std::fabs(growth * radii[i] / old_radii[i] - 1)) + turn;
    drift += {is_finite(change) ? change : HUGE_VAL};
  }
};

/// How many binary orders lie between sampled entries and their mirror images: as they are, and with each
/// row divided by its diagonal entry.
template <class T>
struct SampleImbalance {
  using Sum = Sums<Count, 2>;
  CsrLayout<T> a;
  In<T> scales;
  Count samples;
  Sum* result;

  KRYLITH_INLINE void operator()(Count s, Sum& sum) const {
    const Count i = sampled(s, samples, a.rows);
    const auto order = [](Native<T> value) { return ilogb(static_cast<double>(magnitude(value))); };
    for (Count k = a.offsets[i]; k < smaller(a.offsets[i + 1], a.offsets[i] + 16); ++k) {
      const Count j = a.columns[k], mirror = a.find(j, i);
      if (mirror < 0 || a.values[k] == Native<T>{} || a.values[mirror] == Native<T>{}) continue;
      const int apart = order(a.values[k]) - order(a.values[mirror]);
      sum += {{std::abs(apart), std::abs(apart + 2 * (order(scales[i]) - order(scales[j])))}};
    }
  }
};

/// The rounding error that a coarse diagonal entry may hold, from the restriction and the fine scales.
/// A null vector that has shrunk to one unknown has no more than that.
template <class T>
struct BoundNoise {
  static constexpr Real<T> margin = sizeof(Real<T>) == 4 ? 1e-5 : 1e-11;
  BlocksLayout<T> restriction;
  In<T> fine_scales;
  Out<Real<T>> noise;

  KRYLITH_INLINE void operator()(Count i) const {
    const int height = restriction.height, width = restriction.width;
    const BlockRow<T> row = restriction.row(static_cast<Index>(i) / height);
    // A sample gives the order of magnitude.
    const Index step = row.length / 8 + 1;
    Real<T> sum = 0;
    for (Index k = 0; k < row.length; k += step) {
      for (int c = 0; c < width; ++c) {
        sum += squared_magnitude(guarded_ratio(magnitude(row(k, i % height, c)),
                                               real_part(fine_scales[row.columns[k] * width + c])));
      }
    }
    noise[i] = sum * step * margin;
  }
};

/// to_ij = a_ij rows[i] columns[j] in precision P, where a scale that is `inverted` divides instead.
/// Null `rows` are ones.
template <class T, class P>
struct Rescale {
  int lanes;
  CsrLayout<T> a;
  In<T> rows, columns;
  bool rows_inverted, columns_inverted;
  Out<P> to;

  KRYLITH_INLINE void operator()(auto team, Count i) const {
    const Native<T> one = Real<T>{1}, row = !rows           ? one
                                            : rows_inverted ? guarded_ratio(one, rows[i])
                                                            : rows[i];
    for (Count k = a.offsets[i] + team.lane, end = a.offsets[i + 1]; k < end; k += team.size) {
      const Native<T> column = columns[a.columns[k]];
      to[k] = static_cast<Native<P>>(a.values[k] *
                                     (columns_inverted ? guarded_ratio(row, column) : row * column));
    }
  }
};

/// b = factor L r
template <class T, class P>
struct EnterCycle {
  In<T> r, left;
  Real<T> factor;
  Out<P> b;

  KRYLITH_INLINE void operator()(Count i) const { b[i] = static_cast<Native<P>>(r[i] * (left[i] * factor)); }
};

/// Hands factor R x to the epilogue.
template <class T, class P>
struct LeaveCycle {
  using Sum = typename Epilogue<T>::Sum;
  In<P> x;
  In<T> right;
  Real<T> factor;
  Epilogue<T> out;

  KRYLITH_INLINE void operator()(Count i, Sum& sum) const {
    out(Element{i}, static_cast<Native<T>>(x[i]) * (right[i] * factor), sum);
  }
};

}  // namespace krylith::kernels
