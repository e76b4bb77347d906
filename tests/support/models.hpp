// Small discretized PDEs, on which a smoother alone is slow.
#pragma once

#include "problems.hpp"

namespace krylith::testing {

enum class Boundary { dirichlet, neumann };

using Point = std::array<Index, 3>;
using Conductivity = std::function<double(Point at, int axis)>;

/// With 5 points, or 7 if the grid has depth. The conductivity is 1 unless given.
Triplets diffusion(Grid grid, Boundary boundary = Boundary::dirichlet,
                   const Conductivity& conductivity = nullptr);
/// The 5-point Laplacian with an upwinded wind of this cell Peclet number.
Triplets convection(Grid grid, double peclet);
/// The Laplacian of a random graph, made definite by a small shift.
Triplets expander(Index nodes, int edges_a_node);

/// Each entry becomes a full block: itself times one positive definite matrix.
Triplets coupled(const Triplets& a, int unknowns);
/// The two along a diagonal.
Triplets side_by_side(Triplets a, const Triplets& b);
/// diag(left) A diag(right)
Triplets scaled(Triplets a, const Numbers& left, const Numbers& right);

/// The Laplacian in one dimension.
Triplets chain(Index nodes);
/// [A B^T; B -shift I], where each constraint ties two neighbouring unknowns, with the constraints mixed in.
Triplets constrained(const Triplets& a, double shift = 0);
/// Identity rows for the first `count` unknowns, whose columns stay.
Triplets with_dirichlet_rows(Triplets a, Index count);
/// Row i becomes row i + step, cyclically.
Triplets rotated(Triplets a, Index step);

/// An elastic beam of bars between all neighbouring points, clamped at one end.
struct Beam {
  explicit Beam(Grid grid);

  int dimensions;
  Triplets stiffness;
  Numbers coordinates, rigid_modes;  ///< Column after column
};

/// Bilinear interpolation to a square grid of 2 coarse + 1 points a side.
Triplets bilinear_prolongator(Index coarse);

}  // namespace krylith::testing
