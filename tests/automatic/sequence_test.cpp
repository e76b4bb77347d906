// A Solver on a sequence of systems.
#include "../solvers/system.hpp"
#include "../support/emulated_device.hpp"
#include "../support/models.hpp"

namespace krylith::testing {
namespace {

using SetUp = SolveResult::SetUp;

const SolveOptions multigrid{.preconditioner = Preconditioner::amg, .amg = {.coarsest_rows = 20}};

/// Its conductivity varies over this many decades.
Triplets medium(double decades, int phase = 0) {
  return diffusion({30, 29}, Boundary::dirichlet, [=](Point at, int) {
    return std::pow(10.0, decades * std::sin(0.3 * at[0] + phase) * std::cos(0.2 * at[1]));
  });
}

SolveResult check_step(Solver<double>& solver, const Triplets& a) {
  const Numbers b = Random().numbers(a.rows);
  LocalVector<double> x;
  SolveResult result = solver.solve(vector_of<double>(b), x);
  check_solved(result, a, b, x);
  return result;
}

}  // namespace

TEST_CASE("A set-up is kept through small changes, refreshed after large ones, and rebuilt for a new pattern",
          "[automatic]") {
  Solver solver(matrix_of<double>(medium(1)), multigrid);
  const auto step = [&](const Triplets& a) {
    return solver.update(matrix_of<double>(a)), check_step(solver, a);
  };
  const SolveResult first = check_step(solver, medium(1));
  CHECK(first.set_up == SetUp::fresh);
  CHECK(check_step(solver, medium(1)).set_up == SetUp::kept);
  const SolveResult drifted = step(medium(1.01));
  CHECK((drifted.set_up == SetUp::kept && drifted.iterations <= first.iterations + 1));
  for (const int phase : {2, 4, 6}) {
    const SolveResult jumped = step(medium(2, phase));
    CHECK((jumped.set_up != SetUp::kept && jumped.iterations < 6 * first.iterations));
  }
  CHECK(step(diffusion({29, 30})).set_up == SetUp::fresh);
  CHECK(step(convection({12, 11}, 3)).chosen->solver != Method::cg);
}

TEST_CASE("A slow drift leads to a refresh once it has cost as much", "[automatic]") {
  Solver solver(matrix_of<double>(medium(1)), multigrid);
  const int fresh = check_step(solver, medium(1)).iterations;
  std::array<int, 3> counts{};
  for (int step = 1; step <= 12; ++step) {
    const Triplets a = medium(1 + 0.06 * step);
    solver.update(matrix_of<double>(a));
    const SolveResult result = check_step(solver, a);
    ++counts.at(static_cast<int>(result.set_up));
    CHECK(result.iterations < 3 * fresh);
  }
  CHECK(counts[static_cast<int>(SetUp::kept)] >= 8);
  CHECK(counts[static_cast<int>(SetUp::refreshed)] >= 1);
}

TEST_CASE("A solver starts from the method that worked, and follows edits of its matrix", "[automatic]") {
  const Triplets indefinite = laplacian({20, 19}, 1.7);
  auto a = matrix_of<double>(indefinite);
  Solver solver(a);
  const SolveResult first = check_step(solver, indefinite);
  CHECK(first.attempts.size() > 1);
  CHECK(check_step(solver, indefinite).method == first.attempts.back().method);
  a.scale(1.5);
  CHECK(check_step(solver, scaled(indefinite, 1.5)).set_up == SetUp::kept);
}

TEST_CASE("An old set-up is not tried if its failure would use up the iterations", "[automatic]") {
  SolveOptions options = multigrid;
  options.iteration.max_iterations = 40;
  Solver solver(matrix_of<double>(medium(1)), options);
  CHECK(check_step(solver, medium(1)).converged());
  solver.update(matrix_of<double>(medium(2, 2)));
  CHECK(check_step(solver, medium(2, 2)).attempts.size() == 1);
}

TEST_CASE("After an update, the arrays that the old matrix viewed may go", "[automatic]") {
  std::optional<Solver<double>> solver;
  for (const int phase : {0, 0, 2, 4, 4}) {
    const Triplets reference = medium(2, phase);
    const Csr<double> owner = matrix_of<double>(reference).to_csr();
    const LocalMatrix<double> a(owner.map<double>(
        []<class V>(const Array<V>& array) { return Array<V>::view(array.data(), array.size(), tested()); }));
    solver ? solver->update(a) : void(solver.emplace(a, multigrid));
    CHECK(check_step(*solver, reference).converged());
  }
}

TEST_CASE("Repeated solves allocate nothing on the backend", "[device]") {
  const auto device = std::make_shared<EmulatedDevice>();
  const Triplets plain = diffusion({16, 15});
  for (const Triplets& reference :
       {plain, chain(3000), convection({16, 15}, 3), constrained(plain), rotated(plain, 50),
        with_dirichlet_rows(plain, 16), side_by_side(plain, {1, 1})}) {
    const Csr<double> owner = matrix_of<double>(reference, device).to_csr();
    const auto views = owner.map<double>(
        [&]<class V>(const Array<V>& array) { return Array<V>::view(array.data(), array.size(), device); });
    const auto b = vector_of<double>(multiply(reference, Random().numbers(reference.rows)).values, 1, device);
    for (const Csr<double>& arrays : {owner, views}) {
      Solver solver(LocalMatrix<double>{arrays});
      LocalVector<double> x;
      REQUIRE(solver.solve(b, x).converged());
      x.fill(0);
      const Count before = device->counters().allocations;
      const SolveResult result = solver.solve(b, x);
      INFO(result);
      CHECK((result.converged() && result.iterations > 0));
      CHECK(device->counters().allocations == before);
    }
  }
}

}  // namespace krylith::testing
