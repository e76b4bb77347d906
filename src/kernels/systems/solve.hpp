// A whole solve of one small system by one team, from its preconditioner to its verified residual.
#pragma once

#include "krylith/kernels/systems/preconditioner.hpp"

namespace krylith::kernels {

enum class SystemStatus : int {
  converged,
  iteration_limit,
  breakdown,
  stagnation,
  rounding_limit,
  not_finite
};

struct SystemOutcome {
  SystemStatus status;
  int iterations;
  double relative_residual;
};

template <class T>
struct SolveSystems {
  static constexpr int lanes = 32, vectors = 9;
  static constexpr Count scratch_values = (40 << 10) / sizeof(T);
  struct Scratch {
    Native<T> values[scratch_values];
  };

  Index n;
  Index entries;
  In<Index> offsets, columns;
  FactorPattern factors;
  In<T> values, b;
  Out<T> x;
  bool is_cg, weighted_test;
  int max_iterations;
  Real<T> relative_tolerance, absolute_tolerance;
  SystemOutcome* outcomes;
  Out<T> workspace = {};  ///< For systems that do not fit in scratch

  [[nodiscard]] KRYLITH_INLINE Count values_needed() const { return Count{vectors} * n + factors.entries; }
  KRYLITH_INLINE void operator()(auto team, Count system) const;
};

/// Lane l owns the elements l, l + size, ... of each vector, and waits only before it reads others.
template <class T, class Team>
class SmallSolve {
 public:
  using V = Native<T>;
  using R = Real<T>;

  KRYLITH_INLINE SmallSolve(const SolveSystems<T>& batch, const Team& team, Count system, V* memory)
      : batch_(batch),
        team_(team),
        n_(batch.n),
        values_(batch.values + system * batch.entries),
        b_(batch.b + system * n_),
        x_(batch.x + system * n_),
        memory_(memory),
        m_(team, batch.factors, n_, values_, vector(inverses), vector(batch.vectors)) {}

  /// x changes only for an iterate whose true residual is smaller.
  KRYLITH_INLINE SystemOutcome run() {
    V* trial = vector(current);
    const R b_size = weigh_rows();
    if (!is_finite(b_size)) return {SystemStatus::not_finite, 0, b_size};
    each([&](Index i) { trial[i] = b_size == 0 ? x_[i] = V{} : x_[i]; });
    if (b_size == 0) return {SystemStatus::converged, 0, 0};

    Squares best{};
    for (int idle = 0, round = 0;; ++round) {
      const Squares now = measure();
      const bool gained = round == 0 || worst(now) < worst(best) / 4;
      if (round == 0 || worst(now) < worst(best) || is_met(now)) {
        best = now;
        each([&](Index i) { x_[i] = trial[i]; });
      }
      const auto outcome = [&](SystemStatus status) {
        return SystemOutcome{status, iterations_, std::sqrt(best[0] / b_squares_[0])};
      };
      idle = gained ? 0 : idle + 1;
      if (!is_finite(now[0] + now[1])) return outcome(SystemStatus::not_finite);
      if (is_met(now)) return outcome(SystemStatus::converged);
      if (iterations_ >= batch_.max_iterations) return outcome(SystemStatus::iteration_limit);
      if (broke_down_ && (batch_.is_cg || idle == 3)) return outcome(SystemStatus::breakdown);
      if (idle == 3)
        return outcome(is_rounding(best) ? SystemStatus::rounding_limit : SystemStatus::stagnation);
      floor_ = worst(now) * R(epsilon<T> * epsilon<T>);
      broke_down_ = !(batch_.is_cg ? cg() : bicgstab());
    }
  }

 private:
  /// |r|^2 and |W r|^2
  using Squares = Sums<R, 2>;
  enum { inverses, weights, current, residual, direction, preconditioned, product, shadow, second_product };

  KRYLITH_INLINE V* vector(int which) const { return memory_ + which * n_; }
  KRYLITH_INLINE void each(auto work) const {
    KRYLITH_UNROLL(1)
    for (Index i = team_.lane; i < n_; i += team_.size) work(i);
  }
  /// The total of what add(i, sum) adds, in every lane.
  template <class Sum>
  KRYLITH_INLINE Sum total(auto add) const {
    Sum sum{};
    each([&](Index i) { add(i, sum); });
    if constexpr (Team::size > 1) sum = team_.sum(sum);
    return sum;
  }
  KRYLITH_INLINE V row_times(Index i, const V* v) const {
    V sum{};
    KRYLITH_UNROLL(4)
    for (Index k = batch_.offsets[i], end = batch_.offsets[i + 1]; k < end; ++k)
      sum += values_[k] * v[batch_.columns[k]];
    return sum;
  }
  KRYLITH_INLINE V weighted(Index i, V value) const { return value * real_part(vector(weights)[i]); }
  KRYLITH_INLINE void add_squares(Index i, V value, Squares& sum) const {
    sum += {{squared_magnitude(value), squared_magnitude(weighted(i, value))}};
  }
  KRYLITH_INLINE R worst(Squares squares) const {
    return larger(squares[0] / b_squares_[0],
                  batch_.weighted_test ? guarded_ratio(squares[1], b_squares_[1]) : 0);
  }
  KRYLITH_INLINE bool is_met(Squares squares) const {
    return worst(squares) <= squared_magnitude(batch_.relative_tolerance) ||
           std::sqrt(squares[0]) * scale_ <= batch_.absolute_tolerance;
  }
  KRYLITH_INLINE bool may_stop(Squares squares) const {
    return is_met(squares) || !(worst(squares) > floor_) || !is_finite(squares[0]) ||
           iterations_ >= batch_.max_iterations;
  }

  /// Scales b and W b to about one, so that their squares stay in range. Returns the size of b.
  KRYLITH_INLINE R weigh_rows() {
    V* w = vector(weights);
    const auto sizes = total<Sums<R, 2>>([&](Index i, auto& sum) {
      R largest = 0;
      for (Index k = batch_.offsets[i]; k < batch_.offsets[i + 1]; ++k)
        largest = larger(largest, magnitude(values_[k]));
      const R weight = guarded_ratio<R>(1, largest), size = magnitude(b_[i]) / n_;
      w[i] = weight, sum += {{size, size * weight}};
    });
    scale_ = sizes[0], weighted_scale_ = sizes[1];
    b_squares_ = total<Squares>([&](Index i, auto& sum) {
      w[i] = w[i] * guarded_ratio(scale_, weighted_scale_);
      add_squares(i, b_[i] / scale_, sum);
    });
    return scale_;
  }

  KRYLITH_INLINE Squares measure() const {
    team_.sync();
    const Squares squares = total<Squares>([&](Index i, auto& sum) {
      add_squares(i, vector(residual)[i] = (b_[i] - row_times(i, vector(current))) / scale_, sum);
    });
    team_.sync();
    return squares;
  }

  /// Whether the backward error |W r| / |x| is at the level of rounding.
  KRYLITH_INLINE bool is_rounding(Squares squares) const {
    const R x_squares = total<R>([&](Index i, R& sum) { sum += squared_magnitude(x_[i] / weighted_scale_); });
    const R allowed = R(1e4 * epsilon<T> * epsilon<T>);

    return worst(squares) < R(1e-4) && squares[1] <= allowed * (x_squares + b_squares_[1]);
  }

  /// Saad, Algorithm 9.1. False, here and below, at a breakdown.
  KRYLITH_INLINE bool cg() {
    V *x = vector(current), *r = vector(residual), *p = vector(direction), *z = vector(preconditioned),
      *q = vector(product);
    for (R old_rho = 0, old_curvature = 0;;) {
      m_.apply(r, z);
      const R rho = total<R>([&](Index i, R& sum) { sum += real_part(conjugate(r[i]) * z[i]); });
      each([&](Index i) { p[i] = old_rho == 0 ? z[i] : z[i] + p[i] * (rho / old_rho); });
      team_.sync();
      const R curvature =
          total<R>([&](Index i, R& sum) { sum += real_part(conjugate(p[i]) * (q[i] = row_times(i, p))); });
      const R alpha = guarded_ratio(rho, curvature);
      if (alpha == 0 ||
          (old_rho != 0 && ((rho < 0) != (old_rho < 0) || (curvature < 0) != (old_curvature < 0))))
        return false;
      old_rho = rho, old_curvature = curvature, ++iterations_;
      if (may_stop(step(alpha, p, q, x, r))) return true;
    }
  }

  /// van der Vorst, SIAM J. Sci. Stat. Comput. 13 (1992), preconditioned from the right. Its inner
  /// products are those of W A x = W b, since rows that are far apart in size would derail it.
  KRYLITH_INLINE bool bicgstab() {
    V *x = vector(current), *r = vector(residual), *p = vector(direction), *z = vector(preconditioned);
    V *v = vector(product), *t = vector(second_product), *r0 = vector(shadow);
    V rho = total<V>([&](Index i, V& sum) { sum += squared_magnitude(r0[i] = weighted(i, p[i] = r[i])); });
    while (true) {
      m_.apply(p, z);
      const V alpha = guarded_ratio(rho, total<V>([&](Index i, V& sum) {
                                      sum += conjugate(r0[i]) * weighted(i, v[i] = row_times(i, z));
                                    }));
      if (alpha == V{}) return false;
      ++iterations_;
      if (is_met(step(alpha, z, v, x, r))) return true;

      m_.apply(r, z);
      const auto dots = total<Sums<V, 2>>([&](Index i, auto& sum) {
        const V image = weighted(i, t[i] = row_times(i, z));
        sum += {{conjugate(image) * weighted(i, r[i]), V(squared_magnitude(image))}};
      });
      const V omega = guarded_ratio(dots[0], dots[1]);
      if (may_stop(step(omega, z, t, x, r))) return true;

      const V old_rho = rho;
      rho = total<V>([&](Index i, V& sum) { sum += conjugate(r0[i]) * weighted(i, r[i]); });
      const V beta = guarded_ratio(rho, old_rho) * guarded_ratio(alpha, omega);
      if (beta == V{}) return false;
      each([&](Index i) { p[i] = r[i] + beta * (p[i] - omega * v[i]); });
    }
  }

  /// x += length d, and r -= length A d, in the units of each.
  KRYLITH_INLINE Squares step(V length, const V* d, const V* ad, V* x, V* r) const {
    return total<Squares>([&](Index i, auto& sum) {
      x[i] += length * d[i] * scale_;
      r[i] -= length * ad[i];
      add_squares(i, r[i], sum);
    });
  }

  const SolveSystems<T>& batch_;
  const Team& team_;
  Index n_;
  const V *values_, *b_;
  V *x_, *memory_;
  SmallPreconditioner<T, Team> m_;
  R scale_ = 1, weighted_scale_ = 1;
  R floor_ = 0;  ///< Below this, the recurrence says nothing of the true residual
  Squares b_squares_{};
  int iterations_ = 0;
  bool broke_down_ = false;
};

template <class T>
KRYLITH_INLINE void SolveSystems<T>::operator()(auto team, Count system) const {
  Native<T>* memory = workspace ? workspace + system * values_needed() : team.scratch.values;
  const SystemOutcome outcome = SmallSolve<T, decltype(team)>(*this, team, system, memory).run();
  if (team.lane == 0) outcomes[system] = outcome;
}

}  // namespace krylith::kernels
