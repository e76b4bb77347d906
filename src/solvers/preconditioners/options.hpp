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

struct BlockJacobiOptions {
  int block_size = 0;  ///< Up to 32. Zero takes the unknowns of a node or, if that is one, 4.
};

enum class RowOrder {
  given,
  multicolor,  ///< Far more rows can be worked on at once, but a solve takes more iterations.
};

struct RelaxationOptions {
  double omega = 1;  ///< Between 0 and 2. Other than 1, it makes Gauss-Seidel SOR.
};

struct IluOptions {
  int levels = 0;         ///< Of fill
  int factor_sweeps = 3;  ///< Of the fixed-point form, as is the next
  int solve_sweeps = 3;
};

struct IlutOptions {
  double drop_tolerance = 1e-3;  ///< For entries of the factors, once the matrix is scaled to a unit diagonal
  double max_fill = 5;           ///< The factors' entries over the matrix's
  bool reorder = true;           ///< By minimum degree, which suits accurate factors. Only with `pivot`.
  bool pivot = true;             ///< That is sequential, and so done on the host.
  bool operator==(const IlutOptions&) const = default;
};

struct ApproximateInverseOptions {
  int power = 1;         ///< The pattern is that of this power of the matrix.
  int longest_row = 32;  ///< Of a longer row of that, the largest entries are taken.
};

struct SubdomainOptions {
  int subdomains = 0;  ///< Ranges of rows. Zero takes one for every 32,768, and at least two.
  int overlap = 1;     ///< The layers of neighbours that each takes in
};

struct EliminationOptions {
  int levels = 2;
  double drop_tolerance = 1e-3;  ///< For each complement, scaled to a unit diagonal
};

enum class SchurForm {
  triangular,  ///< About half the iterations
  diagonal,    ///< Definite, as MINRES needs
  full,        ///< Both triangular factors, which takes the first block's inverse twice
};
inline constexpr std::array<std::string_view, 3> schur_form_names = {"triangular", "diagonal", "full"};

enum class FieldForm {
  multiplicative,  ///< Each field sees the corrections of those before it.
  additive,
  symmetric,  ///< Multiplicative, forwards and then backwards
};
inline constexpr std::array<std::string_view, 3> field_form_names = {"multiplicative", "additive",
                                                                     "symmetric"};

struct FieldLayout {
  int count = 0;  ///< Row i belongs to field i % count. Zero takes the unknowns of a node.
  int split = 0;  ///< If positive, there are two fields, and the second starts at this row.
};

struct CellLayout {
  int block_size = 0;  ///< The unknowns of a cell, up to 32. Zero finds that from the pattern.
  int pressure = 0;    ///< Which of them is the pressure
};

struct DirectOptions {
  bool allowed = true;   ///< As the last resort of an automatic solve
  double max_bytes = 0;  ///< Of the predicted factors. Zero is half of the host's memory.
};

}  // namespace krylith
