// Each solver with each preconditioner that suits it, asked for by name.
#include <algorithm>
#include <map>
#include <span>

#include "system.hpp"

namespace krylith::testing {
namespace {

enum Trait {
  symmetric = 1,       ///< Hermitian and definite if the matrix is
  varies = 2,          ///< Not one fixed linear map
  needs_definite = 4,  ///< Takes only a Hermitian definite matrix
  transposes = 8,      ///< Equals its plain transpose if a complex matrix does, as COCG needs
  overshoots = 16,     ///< Corrects some unknowns twice, so that a fixed-point iteration needs damping
};

struct Row {
  std::string name;
  int traits;
  std::string options = "{}";
};

const std::vector<Row>& preconditioners() {
  static const std::vector<Row> rows = {
      {"none", symmetric | transposes},
      {"jacobi", symmetric | transposes},
      {"chebyshev", symmetric | needs_definite},
      {"neumann", symmetric},
      {"amg", symmetric, R"({"amg": {"coarsest_rows": 10}})"},
      {"amg", symmetric | varies, R"({"amg": {"coarsest_rows": 4, "coarsening": "pairwise", "cycle": "k"}})"},
      {"ilu", symmetric | transposes},
      {"ilut", 0},
      {"direct", symmetric | transposes},
      {"inner", symmetric | varies,
       R"({"inner": {"solver": "gmres", "preconditioner": "jacobi", "iteration": {"max_iterations": 3}}})"},
      {"block-jacobi", symmetric | transposes},
      {"gauss-seidel", 0},
      {"sgs", symmetric | transposes},
      {"multicolor-gauss-seidel", 0},
      {"multicolor-sgs", symmetric | transposes},
      {"ilu", symmetric | transposes, R"({"ilu": {"levels": 1}})"},
      {"ic", symmetric | needs_definite},
      {"multicolor-ilu", symmetric | transposes},
      {"fixed-point-ilu", 0},
      {"fsai", symmetric | needs_definite},
      {"spai", 0},
      {"schwarz", symmetric | transposes | overshoots},
      {"ras", 0},
      {"multi-elimination", symmetric},
      {"field-split", 0, R"({"field_split": {"layout": {"count": 2}}})"},
      {"schur", 0, R"({"schur": {"split": 100}})"},
      {"cpr", 0, R"({"cpr": {"cells": {"block_size": 2}}})"},
      {"variable", symmetric | varies,
       R"({"variable": {"first": {"preconditioner": "ilu"}, "second": {"preconditioner": "sgs"}}})"},
      {"mixed-precision", symmetric | varies},
  };
  return rows;
}

/// The kind of matrix on which the two go together, if there is one.
std::optional<Coefficients> matrix_for(Method method, int traits, bool complex) {
  const bool needs_symmetric = needs_symmetry(method) || method == Method::lsqr;
  if ((needs_symmetric && !(traits & symmetric)) || (needs_fixed_preconditioner(method) && (traits & varies)))
    return {};
  if (method == Method::cocg && complex && !(traits & transposes)) return {};
  // LSQR's preconditioner is built on A^H A, which is definite.
  return traits & needs_definite && method != Method::lsqr ? Coefficients::hermitian : suited_to(method);
}

}  // namespace

TEST_CASE("The table has every preconditioner", "[methods]") {
  for (const std::string_view name : std::span(preconditioner_names).subspan(1)) {
    CAPTURE(name);
    CHECK(std::ranges::count(preconditioners(), name, &Row::name) > 0);
  }
}

TEMPLATE_TEST_CASE("Each solver converges with each preconditioner that suits it, and sooner than without",
                   "[methods]", double, ComplexDouble) {
  for (const Method method : every_method()) {
    std::map<Coefficients, int> unpreconditioned;
    for (const Row& row : preconditioners()) {
      const auto kind = matrix_for(method, row.traits, is_complex<TestType>);
      if (!kind) continue;
      CAPTURE(method, row.name, row.options);
      const System<TestType> system(Random(is_complex<TestType>).solvable({12, 10}, *kind));
      const auto iterations = [&](const Row& preconditioner) {
        SolveOptions options = parse_options(preconditioner.options);
        set_option(options, "solver", to_string(method));
        set_option(options, "preconditioner", preconditioner.name);
        if (preconditioner.name == "none") options.iteration.damping = 0.015;  // The entries reach 96.
        if (preconditioner.traits & overshoots) options.iteration.damping = 0.6;
        LocalVector<TestType> x;
        const SolveResult result = solve(system.a, system.b, x, options);
        check_solved(result, system.reference, system.rhs, x);
        CHECK((result.attempts.size() == 1 && result.method.starts_with(to_string(method))));
        return result.iterations;
      };
      if (!unpreconditioned.contains(*kind)) unpreconditioned[*kind] = iterations({"none", 0});
      if (row.name != "none") CHECK(iterations(row) < unpreconditioned[*kind]);
    }
  }
}

}  // namespace krylith::testing
