// What one or two passes over a matrix tell about it. solve() chooses its method from this.
#pragma once

#include <array>
#include <iosfwd>
#include <string_view>

#include "krylith/utils/types.hpp"

namespace krylith {

/// How nearly a matrix equals its conjugate transpose.
enum class Symmetry {
  none,
  dirichlet,  ///< To rounding, without the rows and columns of the fixed unknowns
  rounding,
  exact,
};
inline constexpr std::array<std::string_view, 4> symmetry_names = {"none", "dirichlet", "rounding", "exact"};

struct Analysis {
  Index rows = 0, cols = 0;
  Count entries = 0, longest_row = 0;
  int block_size = 1;  ///< The unknowns at each node, judging by a sample of the pattern
  Symmetry symmetry = Symmetry::none;

  // Numbers of rows. The first five kinds exclude each other.
  Index empty_rows = 0;  ///< With no entry but zeros
  Index fixed_rows = 0;  ///< Whose diagonal entry alone decides the unknown, as in a Dirichlet row
  Index zero_diagonals = 0;
  Index positive_diagonals = 0;  ///< By their real part
  Index negative_diagonals = 0;
  Index penalty_rows = 0;            ///< Fixed rows whose other entries are there, but negligible
  Index dominant_rows = 0;           ///< The diagonal entry is at least the sum of the other magnitudes
  Index strongly_dominant_rows = 0;  ///< By 5% or more
  Index opposed_rows = 0;            ///< The other entries mostly oppose the diagonal's sign, as in diffusion
  Index zero_sum_rows = 0;
  Index not_finite_rows = 0;

  bool has_zero_block = false;  ///< The rows with a zero diagonal do not couple, as in a saddle point
  double smallest_row = 0,
         largest_row = 0;  ///< A row's size is its largest magnitude. Empty ones don't count.
  double row_spread = 0;   ///< The standard deviation of the decimal logarithms of those sizes
  double diameter = 0;     ///< The rows, over how far from the diagonal one reaches on average
  std::uint64_t pattern_hash = 0;

  /// As that of a definite matrix has.
  [[nodiscard]] bool diagonal_has_one_sign() const {
    const Index coupled = rows - empty_rows - fixed_rows;
    return positive_diagonals == coupled || negative_diagonals == coupled;
  }
  [[nodiscard]] bool has_constant_null_space() const { return rows > 0 && zero_sum_rows == rows; }
};

/// A few lines for people.
std::ostream& operator<<(std::ostream& out, const Analysis& analysis);

}  // namespace krylith
