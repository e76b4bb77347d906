// What the preconditioners other than multigrid can be asked for.
#pragma once

#include <array>
#include <string_view>

namespace krylith {

struct PolynomialOptions {
  int sweeps = 8;  ///< Up to 16. The polynomial's degree is twice this, less one.
  bool reduced_precision = true;
  bool operator==(const PolynomialOptions&) const = default;
};

struct IlutOptions {
  double drop_tolerance = 1e-3;  ///< For entries of the factors, once the matrix is scaled to a unit diagonal
  double max_fill = 5;           ///< The factors' entries over the matrix's
  bool reorder = true;           ///< By minimum degree, which suits accurate factors
  bool operator==(const IlutOptions&) const = default;
};

enum class SchurForm {
  triangular,  ///< About half the iterations
  diagonal,    ///< Definite, as MINRES needs
};
inline constexpr std::array<std::string_view, 2> schur_form_names = {"triangular", "diagonal"};

struct DirectOptions {
  bool allowed = true;   ///< As the last resort of an automatic solve
  double max_bytes = 0;  ///< Of the predicted factors. Zero is half of the host's memory.
};

}  // namespace krylith
