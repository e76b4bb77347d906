// The updates of IDR(s). Steps 0 to s - 1 of a cycle each replace a column of G = A U, and step s enters the
// next space. The step k is read from backend memory, so one recording serves all steps.
#pragma once

#include "krylith/kernels/krylov/basis.hpp"
#include "krylith/kernels/krylov/progress.hpp"

namespace krylith::kernels {

template <class T>
struct IdrScalars {
  static constexpr int most = 16;
  T r_g[2];                 ///< (r, g) and (g, g)
  T projections[2 * most];  ///< P^H g, and then P^H r
  Native<T> omega, beta;
  Real<T> residual;
  Native<T> alpha[most], c[most];
  Native<T> m[most][most];  ///< P^H G, which is lower triangular
};

template <class T>
struct IdrCycle {
  IdrScalars<T>* scalars;
  Progress* progress;
  int s;
  Count stride;
  Out<T> gs, us;

  KRYLITH_INLINE int step() const { return progress->step % (s + 1); }
};

/// v = r - G c, which is orthogonal to P, and u = omega M v + U c; at step s, just u = M r.
/// An M that is not diagonal goes between two launches: one with no u, and one with M v in place of r.
template <class T>
struct IdrDirection {
  using Lane = T;
  IdrCycle<T> cycle;
  In<T> r, preconditioned, factors;
  Out<T> v, u;
  int k = 0;
  Native<T> omega = {};

  KRYLITH_INLINE bool prepare(int) {
    k = cycle.step(), omega = k < cycle.s ? cycle.scalars->omega : Native<T>(1);
    return true;
  }
  KRYLITH_INLINE void operator()(auto at) const {
    const auto z = r ? less_columns(at, at(r), cycle.gs) : at(preconditioned);
    if (v) at.store(v, z);
    if (u) at.store(u, -less_columns(at, -omega * (factors ? at(factors) * z : z), cycle.us));
  }

 private:
  template <class V>
  KRYLITH_INLINE V less_columns(auto at, const V& start, const Native<T>* columns) const {
    return subtract_combination(at, start, columns + k * cycle.stride, cycle.stride, cycle.scalars->c + k,
                                cycle.s - k);
  }
};

/// Launched once: this step's coefficients, and the next step's c.
template <class T>
struct IdrCoefficients {
  /// Sleijpen and van der Vorst's bound on the cosine between g and r, which keeps omega away from zero.
  static constexpr Real<T> least_cosine = 0.7;
  IdrCycle<T> cycle;

  KRYLITH_INLINE void operator()(Count) const {
    IdrScalars<T>& a = *cycle.scalars;
    const int s = cycle.s, k = cycle.step(), next = k < s ? k + 1 : 0;
    Native<T>*const p_g = Out<T>(a.projections), *const f = p_g + s;
    if (k < s) {
      for (int i = 0; i < s; ++i) {
        for (int j = 0; j < smaller(i, k); ++j) p_g[i] -= a.m[i][j] * a.alpha[j];
        if (i < k) a.alpha[i] = guarded_ratio(p_g[i], a.m[i][i]);
        if (i >= k) a.m[i][k] = p_g[i];
      }
      a.beta = guarded_ratio(f[k], a.m[k][k]);
    } else {
      a.beta = a.omega = next_omega();
    }
    for (int i = next; i < s; ++i) {
      Native<T> rest = f[i] - a.beta * p_g[i];
      for (int j = next; j < i; ++j) rest -= a.m[i][j] * a.c[j];
      a.c[i] = guarded_ratio(rest, a.m[i][i]);
    }
  }

 private:
  KRYLITH_INLINE Native<T> next_omega() const {
    const In<T> dots(cycle.scalars->r_g);
    const Native<T> omega = guarded_ratio(conjugate(dots[0]), dots[1]);
    const Real<T> size = magnitude(omega), least = guarded_ratio(least_cosine * cycle.scalars->residual,
                                                                 std::sqrt(real_part(dots[1])));
    return size >= least ? omega : size == 0 ? Native<T>(least) : omega / size * least;
  }
};

/// Makes g orthogonal to the first k shadow vectors and keeps it, with u. Then r -= beta g and x += beta u.
template <class T>
struct IdrStep {
  using Lane = T;
  using Sum = Sums<Native<T>, 1>;
  IdrCycle<T> cycle;
  In<T> g, u;
  Out<T> r, x;
  int k = 0;
  Native<T> beta = {};

  KRYLITH_INLINE bool prepare(int) {
    k = cycle.step(), beta = cycle.scalars->beta;
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const int earlier = k < cycle.s ? k : 0;
    const Native<T>* alpha = cycle.scalars->alpha;
    const auto new_g = subtract_combination(at, at(g), cycle.gs.pointer, cycle.stride, alpha, earlier),
               new_u = subtract_combination(at, at(u), cycle.us.pointer, cycle.stride, alpha, earlier);
    const auto residual = at(r) - beta * new_g, new_x = at(x) + beta * new_u;
    sum[0] += squared_magnitude(residual);
    if (k < cycle.s)
      at.store(cycle.gs + k * cycle.stride, new_g), at.store(cycle.us + k * cycle.stride, new_u);
    at.store(r, residual), at.store(x, new_x);
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    const Real<T> residual = cycle.scalars->residual = std::sqrt(real_part(sum[0]));
    cycle.progress->advance(residual, beta == Native<T>{} || has_exploded<T>(residual));
  }
};

}  // namespace krylith::kernels
