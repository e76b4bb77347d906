// Seeded matrices and vectors, the same with every compiler.
#pragma once

#include <functional>

#include "reference.hpp"

namespace krylith::testing {

enum class Coefficients { constant, symmetric, hermitian, general };

struct Grid {
  Index x, y, z = 1;
};

class Random {
 public:
  explicit Random(bool complex = false, std::uint64_t seed = 1) : complex_(complex), state_(seed) {}

  Index below(Count end) { return next() % end; }
  /// Each part has either sign and a size from 1/2 to 1, so that no lost term can pass for rounding.
  Number number();
  Numbers numbers(Count n);

  /// Each row has length(row) distinct columns, or all of them, in ascending order.
  Triplets by_rows(Index rows, Index cols, const std::function<Index(Index)>& length);
  /// Rows of 0 to `longest` entries.
  Triplets sparse(Index rows, Index cols, Index longest = 9);
  /// With 5, 7 or 27 points.
  Triplets stencil(Grid grid, int points, Coefficients coefficients);
  /// Each node is coupled, by full blocks, to an irregular few of those with nearby numbers.
  Triplets mesh(Index nodes, int unknowns);
  /// The same matrix as a finite-element code leaves it: shuffled, with split entries and explicit zeros.
  Triplets unassembled(Triplets a);

  /// A diagonally dominant 5-point matrix, with a diagonal so uneven that Jacobi's method pays.
  Triplets solvable(Grid grid, Coefficients coefficients);

 private:
  std::uint64_t next();
  double part();

  bool complex_;
  std::uint64_t state_;
};

/// The 5-point Laplacian, less `shift` times the identity.
Triplets laplacian(Grid grid, double shift = 0);

}  // namespace krylith::testing
