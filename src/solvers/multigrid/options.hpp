// What algebraic multigrid can be asked for. See docs/multigrid.md for how to choose.
#pragma once

#include <array>
#include <optional>
#include <string_view>

namespace krylith {

enum class Coarsening {
  automatic,  ///< Smoothed aggregation for a Hermitian matrix, else classical
  smoothed_aggregation,
  aggregation,  ///< The same aggregates, unsmoothed
  pairwise,     ///< Pairs of pairs along the strongest couplings, unsmoothed
  classical,    ///< Ruge-Stüben, with PMIS and extended+i interpolation
};
inline constexpr std::array<std::string_view, 5> coarsening_names = {"auto", "smoothed_aggregation",
                                                                     "aggregation", "pairwise", "classical"};

enum class Cycle { automatic, v, w, f, k };
inline constexpr std::array<std::string_view, 5> cycle_names = {"auto", "v", "w", "f", "k"};

enum class Smoother { automatic, chebyshev, jacobi, l1_jacobi, gauss_seidel };
inline constexpr std::array<std::string_view, 5> smoother_names = {"auto", "chebyshev", "jacobi", "l1_jacobi",
                                                                   "gauss_seidel"};

struct SmootherOptions {
  Smoother kind = Smoother::automatic;  ///< Chebyshev for a Hermitian matrix, else Jacobi
  int sweeps = 2;                       ///< Before and after each coarse correction; Chebyshev's degree
  bool operator==(const SmootherOptions&) const = default;
};

struct AmgOptions {
  Coarsening coarsening = Coarsening::automatic;
  Cycle cycle = Cycle::automatic;  ///< K for unsmoothed aggregates, else V
  SmootherOptions smoother = {};
  /// A coupling is strong if it is at least this share of the strongest in its row.
  std::optional<double> strength_threshold = {};
  /// Classical levels, from the first, whose coarse nodes are three couplings apart. By default none, or
  /// all for a matrix that is not Hermitian.
  std::optional<int> aggressive_levels = {};
  /// The most entries in a row of a prolongator for one unknown a node and no near-null space. Zero allows
  /// any number, or in smoothed aggregation the most that it can hold: 11, or 7 in complex double.
  int max_interpolation = 4;
  int block_size = 0;     ///< Unknowns at each node. Zero finds it from the pattern.
  int coarsest_rows = 0;  ///< A level this small is solved directly. Zero suits the backend.
  int max_levels = 25;
  /// Stores the hierarchy in single precision. A solve that stalls on it has it rebuilt in full precision.
  bool reduced_precision = true;
  bool operator==(const AmgOptions&) const = default;
};

}  // namespace krylith
