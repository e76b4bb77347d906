// The vector updates of BiCGStab(l). The step j of a cycle is read from backend memory, so one recording
// serves all steps. For the same reason each product lands in u_l or r_l, and moves when it is next updated.
#pragma once

#include "krylith/kernels/krylov/basis.hpp"
#include "krylith/kernels/krylov/progress.hpp"

namespace krylith::kernels {

template <class T>
struct BicgstabLScalars {
  static constexpr int max_degree = 8;
  T shadow_u[2], shadow_r[2];  ///< (shadow, u_j+1) and (shadow, r_j+1), each beside a norm that is not used
  Native<T> rho, alpha, beta;
  Real<T> residual;
  int steps_left;  ///< Of this cycle
  T gram[max_degree *
         (max_degree + 1)];  ///< Column k holds (r_1, r_k) to (r_l, r_k). Column 0 becomes gamma.
};

template <class T>
struct BicgstabLCycle {
  BicgstabLScalars<T>* scalars;
  Progress* progress;
  int l;
  Count stride;
  Out<T> residuals, directions;

  KRYLITH_INLINE int step() const { return progress->step % l; }
  KRYLITH_INLINE Native<T>* r(int i) const { return residuals + i * stride; }
  KRYLITH_INLINE Native<T>* u(int i) const { return directions + i * stride; }
  /// Where vector i is, if `latest` is the one that a product has just made.
  KRYLITH_INLINE int place(int i, int latest) const { return i == latest && i > 0 ? l : i; }
};

/// u_i = r_i - beta u_i for i up to j. `next` gets u_j, times any factors.
template <class T>
struct BicgstabLDirections {
  using Lane = T;
  BicgstabLCycle<T> cycle;
  In<T> factors;
  Out<T> next;
  int j = 0;
  Native<T> beta = {};

  KRYLITH_INLINE bool prepare(int) {
    j = cycle.step(), beta = cycle.scalars->beta;
    return true;
  }
  KRYLITH_INLINE void operator()(auto at) const {
    decltype(at(next)) u{};
    for (int i = 0; i <= j; ++i) {
      u = at(cycle.r(cycle.place(i, j))) - beta * at(cycle.u(cycle.place(i, j)));
      at.store(cycle.u(i), u);
    }
    at.store(next, factors ? at(factors) * u : u);
  }
};

/// r_i -= alpha u_i+1 for i up to j, and x += alpha u_0, with |r_0|. `next` gets r_j, times any factors.
template <class T>
struct BicgstabLResiduals {
  using Lane = T;
  using Sum = Sums<Native<T>, 1>;
  BicgstabLCycle<T> cycle;
  In<T> factors;
  Out<T> next, x;
  int j = 0;
  Native<T> alpha = {};

  KRYLITH_INLINE bool prepare(int) {
    j = cycle.step(), alpha = guarded_ratio(cycle.scalars->rho, In<T>(cycle.scalars->shadow_u)[0]);
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    const auto new_x = at(x) + alpha * at(cycle.u(0));
    decltype(at(next)) r{};
    for (int i = 0; i <= j; ++i) {
      r = at(cycle.r(cycle.place(i, j))) - alpha * at(cycle.u(cycle.place(i + 1, j + 1)));
      if (i == 0) sum[0] += squared_magnitude(r);
      at.store(cycle.r(i), r);
    }
    at.store(next, factors ? at(factors) * r : r), at.store(x, new_x);
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    BicgstabLScalars<T>& s = *cycle.scalars;
    s.alpha = alpha, s.residual = std::sqrt(real_part(sum[0])), s.steps_left = cycle.l - 1 - j;
  }
};

/// Launched once: the gamma that minimises |r_0 - sum of gamma_i r_i|, from the normal equations.
/// An r_i that adds nothing but rounding error gets zero.
template <class T>
struct BicgstabLPolynomial {
  static constexpr Real<T> negligible = epsilon<T>;
  BicgstabLScalars<T>* scalars;
  int l;

  KRYLITH_INLINE void operator()(Count) const {
    if (scalars->steps_left > 0) return;
    Native<T>*const gamma = Out<T>(scalars->gram), *const z = gamma + l;
    for (int k = 0; k < l; ++k) {
      Native<T>* column = z + k * l;
      Real<T> removed = 0;
      for (int i = 0; i < k; ++i) removed += real_part(z[i * l + k] * column[i]);
      const bool is_new = real_part(column[k]) > negligible * removed;
      column[k] = is_new ? 1 / real_part(column[k]) : 0;
      for (int i = k + 1; i < l; ++i) {
        column[i] = column[i] * column[k];
        for (int later = k + 1; later < l; ++later) z[later * l + i] -= column[i] * z[later * l + k];
        gamma[i] -= column[i] * gamma[k];
      }
    }
    for (int k = l - 1; k >= 0; --k) {
      gamma[k] = gamma[k] * z[k * l + k];
      for (int i = 0; i < k; ++i) gamma[i] -= z[k * l + i] * gamma[k];
    }
  }
};

/// Ends a step. After the last of a cycle, it applies the polynomial to r_0, u_0 and x.
template <class T>
struct BicgstabLMinimise {
  using Lane = T;
  using Sum = Sums<Native<T>, 2>;
  BicgstabLCycle<T> cycle;
  In<T> shadow;
  Out<T> x;
  bool is_last = false;

  KRYLITH_INLINE bool prepare(int) {
    is_last = cycle.scalars->steps_left == 0;
    return true;
  }
  KRYLITH_INLINE void operator()(auto at, auto& sum) const {
    if (!is_last) return;
    const In<T> gamma(cycle.scalars->gram);
    auto previous = at(cycle.r(0)), r = previous, u = at(cycle.u(0)), new_x = at(x);
    for (int i = 1; i <= cycle.l; ++i) {
      new_x += gamma[i - 1] * previous;
      previous = at(cycle.r(i));
      r -= gamma[i - 1] * previous;
      u -= gamma[i - 1] * at(cycle.u(i));
    }
    sum[0] += squared_magnitude(r);
    sum[1] += conjugate(at(shadow)) * r;
    at.store(cycle.r(0), r), at.store(cycle.u(0), u), at.store(x, new_x);
  }
  KRYLITH_INLINE void finish(const Sum& sum) const {
    BicgstabLScalars<T>& s = *cycle.scalars;
    const Native<T> rho = is_last ? sum[1] : In<T>(s.shadow_r)[0], omega = In<T>(s.gram)[cycle.l - 1];
    const double residual = is_last ? std::sqrt(real_part(sum[0])) : s.residual;
    s.beta = guarded_ratio(rho, s.rho) * (is_last ? guarded_ratio(s.alpha, -omega) : s.alpha);
    s.rho = rho;
    cycle.progress->advance(residual, s.beta == Native<T>{} || has_exploded<T>(residual));
  }
};

}  // namespace krylith::kernels
