// Substitution in a sparse triangular matrix whose rows are stored by levels: the rows of one level depend
// only on those of earlier ones. Anderson and Saad, Int. J. High Speed Comput. 1 (1989).
#pragma once

#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

/// x[targets[k]] = (b[sources[k]] - row k times x) * inverses[k]. Null inverses are ones.
template <class T>
struct Substitution {
  CsrLayout<T> rows;
  In<Index> sources, targets;
  In<T> inverses, b;
  Out<T> x;

  KRYLITH_INLINE Native<T> sum(Count k, int part = 0, int parts = 1) const {
    Native<T> total{};
    KRYLITH_UNROLL(4)
    for (Count e = rows.offsets[k] + part, end = rows.offsets[k + 1]; e < end; e += parts)
      total += rows.values[e] * x[rows.columns[e]];
    return total;
  }

  KRYLITH_INLINE void settle(Count k, Native<T> total) const {
    x[targets[k]] = inverses ? (b[sources[k]] - total) * inverses[k] : b[sources[k]] - total;
  }
};

/// One wide level, launched over its rows.
template <class T>
struct SubstituteLevel {
  static constexpr Count grain = 512;
  Substitution<T> s;
  Index first;

  KRYLITH_INLINE void operator()(Count k) const { s.settle(first + k, s.sum(first + k)); }
};

/// A run of narrow levels, for one team: its barrier is much cheaper than a launch.
template <class T>
struct SubstituteLevels {
  static constexpr int lanes = 256;
  struct Scratch {
    Native<T> parts[lanes];
  };
  Substitution<T> s;
  In<Index> starts;
  Index levels;

  KRYLITH_INLINE void operator()(auto team, Count) const {
    for (Index level = 0; level < levels; ++level) {
      const Index first = starts[level], count = starts[level + 1] - first;
      const int parts = smaller(team.size / count, 16);
      if (parts < 2) {
        for (Index k = first + team.lane; k < first + count; k += team.size) s.settle(k, s.sum(k));
      } else {
        if (team.lane < count * parts)
          team.scratch.parts[team.lane] = s.sum(first + team.lane / parts, team.lane % parts, parts);
        team.sync();
        if (team.lane < count) {
          Native<T> total{};
          for (int part = 0; part < parts; ++part) total += team.scratch.parts[team.lane * parts + part];
          s.settle(first + team.lane, total);
        }
      }
      team.sync();
    }
  }
};

}  // namespace krylith::kernels
