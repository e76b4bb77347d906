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
  neumann
};
inline constexpr std::array<std::string_view, 11> preconditioner_names = {
    "auto", "none", "jacobi", "amg", "ilu", "ilut", "schur", "direct", "inner", "chebyshev", "neumann"};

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
  Nested inner = {};     ///< What Preconditioner::inner applies
  Nested smoother = {};  ///< For each level of multigrid, in place of amg.smoother.kind
  /// A folder in which a solve that fails leaves its system and options, for `krylith solve` to replay.
  std::string save_failures = {};
};

inline Nested::Nested(const SolveOptions& options) : options_(std::make_shared<SolveOptions>(options)) {}

}  // namespace krylith
