// The public matrices, and the systems that make other solvers fail or lie.
#include <fstream>
#include <sstream>

#include "../support/support.hpp"

namespace krylith::testing {
namespace {

struct Expectation {
  std::string name, outcome;
  double x_tolerance = 0;  ///< Stays zero where x is not unique
};

std::vector<Expectation> read_index(const std::filesystem::path& folder) {
  std::ifstream index(folder / "INDEX.tsv");
  std::vector<Expectation> rows;
  for (std::string line; std::getline(index, line);) {
    Expectation& row = rows.emplace_back();
    std::istringstream(line) >> row.name >> row.outcome >> row.x_tolerance;
  }
  REQUIRE(rows.size() > 1);
  return {rows.begin() + 1, rows.end()};
}

template <class T>
void check_hard_system(const LocalMatrix<T>& file, const std::string& stem, const Expectation& expected,
                       const std::vector<SolveOptions>& configurations, bool may_fail) {
  const LocalMatrix<T> a = file.clone(tested());
  const LocalVector<T> b = read_vector<T>(stem + "_b.mtx").clone(tested());
  for (const SolveOptions& options : configurations) {
    LocalVector<T> x;
    if (expected.outcome == "refuse") {
      CHECK_THROWS_AS(solve(a, b, x, options), InvalidArgument);
      continue;
    }
    const SolveResult result = solve(a, b, x, options);
    INFO(result);
    CHECK(std::isfinite(x.norm()));
    if (!may_fail)
      CHECK(result.status == (expected.outcome == "solve" ? Status::converged : Status::no_solution));
    if (result.status == Status::no_solution) CHECK(expected.outcome == "fail");
    if (!result.converged()) continue;
    CHECK(expected.outcome == "solve");
    CHECK(residuals(triplets_of(file), numbers_of(b), numbers_of(x)).plain <= 1.1e-8);
    if (expected.x_tolerance == 0) continue;
    CHECK(relative_error(numbers_of(x), numbers_of(read_vector<T>(stem + "_x.mtx"))) <= expected.x_tolerance);
  }
}

void check_hard_systems(const std::vector<SolveOptions>& configurations, bool may_fail) {
  const auto folder = shared_folder("hard-systems");
  if (!folder) return;
  for (const Expectation& expected : read_index(*folder)) {
    INFO(expected.name);
    const std::string stem = *folder / expected.name;
    std::visit([&](const auto& a) { check_hard_system(a, stem, expected, configurations, may_fail); },
               read_any_matrix(stem + ".mtx"));
  }
}

}  // namespace

TEST_CASE("Each hard system gives what is expected, with or without the direct solver", "[hard-systems]") {
  check_hard_systems({{}, {.direct = {.allowed = false}}}, false);
}

TEST_CASE("No hard system gives a false success", "[hard-systems]") {
  using enum Preconditioner;
  std::vector<SolveOptions> configurations;
  for (const Method method :
       {Method::automatic, Method::cg, Method::minres, Method::bicgstab, Method::gmres}) {
    for (const Preconditioner preconditioner : {none, jacobi})
      configurations.push_back({method, preconditioner, {.max_iterations = 600}});
  }
  for (const Preconditioner preconditioner : {amg, chebyshev, neumann, ilu, ilut, schur, direct})
    configurations.push_back({.preconditioner = preconditioner, .iteration = {.max_iterations = 100}});
  // The systems are small enough that by default multigrid would solve some directly.
  for (const Coarsening coarsening : all_coarsenings) {
    for (const Method method : {Method::automatic, Method::richardson})
      configurations.push_back(
          {method, amg, {.max_iterations = 100}, {.coarsening = coarsening, .coarsest_rows = 12}});
  }
  check_hard_systems(configurations, true);
}

TEST_CASE("Each public matrix is solved without the direct solver", "[hard-systems]") {
  const auto folder = shared_folder("matrices");
  if (!folder) return;
  for (const Expectation& row : read_index(*folder)) {
    INFO(row.name);
    const auto check = [&]<class T>(const LocalMatrix<T>& file) {
      const Triplets reference = triplets_of(file);
      Numbers truth(file.rows());
      for (Index i = 0; i < file.rows(); ++i) truth[i] = 1 + std::sin(i) / 2;
      const Numbers b = multiply(reference, truth).values;
      LocalVector<T> x;
      const SolveResult result =
          solve(file.clone(tested()), vector_of<T>(b), x, {.direct = {.allowed = false}});
      INFO(result);
      CHECK(result.converged());
      CHECK(residuals(reference, b, numbers_of(x)).plain <= 1.001e-8);
    };
    std::visit(check, read_any_matrix(*folder / (row.name + ".mtx.gz")));
  }
}

}  // namespace krylith::testing
