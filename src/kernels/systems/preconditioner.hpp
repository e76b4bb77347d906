// Jacobi, ILU(0) and LU for one small system, by one team. They take a pivot at a time, with the lanes
// sharing its column, so that a few full rows do not leave most lanes idle.
#pragma once

#include "krylith/kernels/shapes.hpp"

namespace krylith::kernels {

/// What the systems of a batch share. The factors are stored by columns, and always have a diagonal.
struct FactorPattern {
  bool is_identity, is_diagonal;
  Index entries;
  In<Index> order;           ///< The unknown of each column
  In<Index> starts, pivots;  ///< Of each column
  In<Index> rows;
  In<Index> sources;  ///< Each entry's place in the matrix, or -1
  /// Eliminating with pivot k makes the updates from update_starts[k] on. Each is three places in the
  /// factors: the entry that changes, and the two in the pivot's column and row.
  In<Index> update_starts, updates;
};

/// M = (D + L) D^-1 (D + U). Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., Section 10.3.
template <class T, class Team>
class SmallPreconditioner {
 public:
  using V = Native<T>;

  KRYLITH_INLINE SmallPreconditioner(const Team& team, const FactorPattern& pattern, Index n, const V* values,
                                     V* inverses, V* factors)
      : team_(team), pattern_(pattern), n_(n), inverses_(inverses), factors_(factors) {
    for (Index p = team.lane; p < pattern.entries; p += team.size)
      factors[p] = pattern.sources[p] < 0 ? V{} : values[pattern.sources[p]];
    team.sync();
    for (Index k = 0; k < n && !pattern.is_diagonal; ++k) {
      const Index first = pattern.update_starts[k], end = pattern.update_starts[k + 1];
      if (first == end) continue;
      const V inverse = inverse_of_pivot(k);
      for (Index u = first + team.lane; u < end; u += team.size) {
        const Index* places = pattern.updates + 3 * u;
        factors[places[0]] -= factors[places[1]] * inverse * factors[places[2]];
      }
      team.sync();
    }
    for (Index k = team.lane; k < n; k += team.size)
      inverses[pattern.order[k]] = pattern.is_identity ? one() : inverse_of_pivot(k);
    team.sync();
  }

  /// z = M^-1 r, which all lanes may read afterwards. Each lane has written its own part of r.
  KRYLITH_INLINE void apply(const V* r, V* z) const {
    team_.sync();
    if (pattern_.is_diagonal) {
      for (Index i = team_.lane; i < n_; i += team_.size) z[i] = r[i] * inverses_[i];
    } else {
      for (Index i = team_.lane; i < n_; i += team_.size) z[i] = r[i];
      team_.sync();
      for (Index k = 0; k < n_; ++k) eliminate(k, pattern_.pivots[k] + 1, pattern_.starts[k + 1], z);
      for (Index k = n_ - 1; k >= 0; --k) eliminate(k, pattern_.starts[k], pattern_.pivots[k], z);
      for (Index i = team_.lane; i < n_; i += team_.size) z[i] = z[i] * inverses_[i];
    }
    team_.sync();
  }

 private:
  KRYLITH_INLINE static V one() { return Real<T>{1}; }

  /// A zero pivot counts as one, and is left to the Krylov method.
  KRYLITH_INLINE V inverse_of_pivot(Index k) const {
    const V inverse = one() / factors_[pattern_.pivots[k]];
    return is_finite(inverse) ? inverse : one();
  }

  KRYLITH_INLINE void eliminate(Index k, Index first, Index end, V* z) const {
    if (first == end) return;
    const V unknown = z[pattern_.order[k]] * inverses_[pattern_.order[k]];
    KRYLITH_UNROLL(1)
    for (Index p = first + team_.lane; p < end; p += team_.size) z[pattern_.rows[p]] -= factors_[p] * unknown;
    team_.sync();
  }

  const Team& team_;
  const FactorPattern& pattern_;
  Index n_;
  V *inverses_, *factors_;
};

}  // namespace krylith::kernels
