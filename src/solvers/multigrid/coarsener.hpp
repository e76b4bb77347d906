// How each family of methods gets from a level to the prolongator below it.
#pragma once

#include <utility>

#include "krylith/kernels/multigrid/strength.hpp"
#include "krylith/solvers/multigrid/level.hpp"
#include "krylith/solvers/multigrid/options.hpp"

namespace krylith {

/// A level's strong couplings.
struct Graph {
  Pattern pattern;
  Mask strength;
  Array<Index> connected;  ///< Whether each node has any

  [[nodiscard]] kernels::StrengthGraph view() const { return {pattern.view(), strength}; }
};

/// A coarse number for some of the nodes, and -1 for the others.
struct Numbering {
  Array<Index> numbers;
  Index count;
};

/// See kernels::FindStrength.
template <class T>
Graph strong_couplings(const Level<T>& level, float threshold, bool by_sign, const Array<Index>& fields = {});

/// Numbers the flagged nodes, in place.
Numbering number_flagged(const Array<Index>& flags);
/// A maximal set of connected nodes that are more than `distance` (1 or 2) couplings apart.
/// Nodes that many depend on come first, as in PMIS.
Numbering independent_set(const Graph& graph, int distance);

template <class T>
struct Prolongators {
  Blocks<T> p;
  std::optional<Blocks<T>> for_restriction = {};  ///< The restriction's conjugate transpose, if that is not p
};

/// One object serves all levels, in order, and carries down what it needs of each.
template <class T>
class Coarsener {
 public:
  virtual ~Coarsener() = default;

  /// Chooses the coarse unknowns, and says how many there are.
  virtual Count select(const Level<T>& level) = 0;
  /// The prolongator from them, given the spectral radius of the level's scaled matrix.
  virtual Prolongators<T> interpolate(const Level<T>& level, double radius) = 0;
};

/// `modes` has `mode_count` near-null vectors, stored by rows; none stands for the constants.
template <class T>
std::unique_ptr<Coarsener<T>> make_aggregation(const AmgOptions& options, bool hermitian, Array<T> modes,
                                               int mode_count);
template <class T>
std::unique_ptr<Coarsener<T>> make_classical(const AmgOptions& options);

}  // namespace krylith
