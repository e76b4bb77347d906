// What solve() can be asked for. Whatever is left automatic, it decides from the matrix.
#pragma once

#include <memory>
#include <string>

#include "krylith/solvers/multigrid/options.hpp"
#include "krylith/solvers/options.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

enum class Preconditioner {
  automatic,
  none,
  jacobi,
  amg,
  ilu,
  ilut,
  schur,
  direct,
  inner,
  chebyshev,
  neumann,
  block_jacobi,
  gauss_seidel,
  sgs,
  multicolor_gauss_seidel,
  multicolor_sgs,
  ic,
  multicolor_ilu,
  fixed_point_ilu,
  fsai,
  spai,
  schwarz,
  ras,
  multi_elimination,
  field_split,
  cpr,
  variable,
  mixed_precision
};
inline constexpr std::array<std::string_view, 28> preconditioner_names = {"auto",
                                                                          "none",
                                                                          "jacobi",
                                                                          "amg",
                                                                          "ilu",
                                                                          "ilut",
                                                                          "schur",
                                                                          "direct",
                                                                          "inner",
                                                                          "chebyshev",
                                                                          "neumann",
                                                                          "block-jacobi",
                                                                          "gauss-seidel",
                                                                          "sgs",
                                                                          "multicolor-gauss-seidel",
                                                                          "multicolor-sgs",
                                                                          "ic",
                                                                          "multicolor-ilu",
                                                                          "fixed-point-ilu",
                                                                          "fsai",
                                                                          "spai",
                                                                          "schwarz",
                                                                          "ras",
                                                                          "multi-elimination",
                                                                          "field-split",
                                                                          "cpr",
                                                                          "variable",
                                                                          "mixed-precision"};

struct SolveOptions;

/// The options of an approximate inverse inside another solve: its preconditioner applied once or, if it
/// names a solver, that solver. It is assigned as in `.inner = SolveOptions{...}`.
class Nested {
 public:
  Nested() = default;
  Nested(const SolveOptions& options);

  /// Null if none were given.
  [[nodiscard]] const SolveOptions* get() const { return options_.get(); }

 private:
  std::shared_ptr<const SolveOptions> options_;
};

struct SchurOptions {
  SchurForm form = SchurForm::triangular;  ///< CG and MINRES always get the diagonal form.
  Nested primary = {}, complement = {};
  int split = 0;  ///< If positive, the second block is the rows from this one on.
};

struct FieldSplitOptions {
  FieldForm form = FieldForm::multiplicative;
  FieldLayout layout = {};
  Nested first = {}, others = {};  ///< Multigrid by default
};

struct CprOptions {
  CellLayout cells = {};
  Nested pressure = {}, whole = {};  ///< By default multigrid, and ILU(0)
};

struct VariableOptions {
  Nested first = {}, second = {};  ///< They take turns.
};

struct SolveOptions {
  Method solver = Method::automatic;
  Preconditioner preconditioner = Preconditioner::automatic;
  IterationOptions iteration = {};  ///< `max_iterations` is for all attempts together.
  AmgOptions amg = {};
  PolynomialOptions polynomial = {};
  IlutOptions ilut = {};
  SchurOptions schur = {};
  DirectOptions direct = {};
  /// What `inner` and `mixed_precision` apply, Schwarz's subdomains get, and multi-elimination ends with
  Nested inner = {};
  Nested smoother = {};  ///< For each level of multigrid, in place of amg.smoother.kind
  /// A folder in which a solve that fails leaves its system and options, for `krylith solve` to replay.
  std::string save_failures = {};
  BlockJacobiOptions block_jacobi = {};
  RelaxationOptions relaxation = {};
  IluOptions ilu = {};                                 ///< Also of incomplete Cholesky
  ApproximateInverseOptions approximate_inverse = {};  ///< Of FSAI and SPAI
  SubdomainOptions schwarz = {};                       ///< Also of RAS
  EliminationOptions multi_elimination = {};
  FieldSplitOptions field_split = {};
  CprOptions cpr = {};
  VariableOptions variable = {};
};

/// Whether the preconditioner that the options name is Hermitian if the matrix is, as CG needs.
bool keeps_symmetry(const SolveOptions& options);

inline Nested::Nested(const SolveOptions& options) : options_(std::make_shared<SolveOptions>(options)) {}

}  // namespace krylith
