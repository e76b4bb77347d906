// Batches of small sparse systems.
#include "krylith/solvers/many/batch.hpp"

#include "../support/emulated_device.hpp"
#include "../support/models.hpp"
#include "../support/support.hpp"

namespace krylith::testing {
namespace {

/// Matrices on one pattern, beside their references.
template <class T>
struct Systems {
  explicit Systems(std::vector<Triplets> matrices, const BackendPtr& backend = tested())
      : references(std::move(matrices)),
        n(references[0].rows),
        rhs(Random(is_complex<T>, 3).numbers(n * std::ssize(references))) {
    std::vector<T> values;
    for (const Triplets& reference : references) {
      const Csr<T> csr = csr_of<T>(reference, host_backend());
      a.row_offsets = csr.row_offsets.narrow(), a.columns = csr.columns;
      values.insert(values.end(), csr.values.data(), csr.values.data() + csr.values.size());
    }
    a.count = std::ssize(references), a.rows = n, a.values = array_of(values, backend);
    b = vector_of<T>(rhs, a.count, backend);
  }

  [[nodiscard]] Residuals residuals_of(const LocalVector<T>& x, Index k) const {
    return residuals(references[k], numbers_of(b.column(k)), numbers_of(x.column(k)));
  }

  /// Solves from zero, checks each answer, and returns the most iterations.
  [[nodiscard]] int check(const BatchOptions& options) const {
    constexpr double tolerance = sizeof(Real<T>) == 4 ? 1e-5 : 1e-8;
    LocalVector<T> x;
    const BatchResult result = solve(a, b, x, options);
    INFO(result);
    CHECK(result.converged());
    REQUIRE(result.systems.size() == references.size());
    int most = 0;
    for (Index k = 0; k < a.count; ++k) {
      const Residuals found = residuals_of(x, k);
      CHECK(std::max(found.plain, found.weighted) <= 1.1 * tolerance);
      CHECK(std::abs(result.systems[k].relative_residual - found.plain) < 0.1 * tolerance);
      most = std::max(most, result.systems[k].iterations);
    }
    return most;
  }

  std::vector<Triplets> references;
  Index n;
  Numbers rhs;
  SparseBatch<T> a;
  LocalVector<T> b;
};

std::vector<Triplets> random_systems(bool complex, Grid grid, Coefficients coefficients, int count = 5) {
  Random random(complex);
  std::vector<Triplets> systems(count);
  for (Triplets& system : systems) system = random.solvable(grid, coefficients);
  return systems;
}

}  // namespace

SCALAR_TEST_CASE("Each system of a batch is solved, and sooner with a stronger preconditioner", "[many]") {
  const Method method = GENERATE(Method::cg, Method::bicgstab);
  // The last is too large for a team's scratch memory.
  for (const Grid grid : {Grid{10, 5}, Grid{31, 30}}) {
    const Systems<TestType> systems(random_systems(
        is_complex<TestType>, grid, method == Method::cg ? Coefficients::hermitian : Coefficients::general));
    const int jacobi = systems.check({method, Preconditioner::jacobi});
    CHECK(systems.check({method, Preconditioner::none}) > jacobi);
    CHECK(systems.check({method, Preconditioner::ilu}) < jacobi);
    CHECK(systems.check({method, Preconditioner::direct}) == 1);
  }
}

TEST_CASE("A batch takes the iterations that its systems take alone", "[many]") {
  const Method method = GENERATE(Method::cg, Method::bicgstab);
  const Preconditioner preconditioner = GENERATE(Preconditioner::jacobi, Preconditioner::ilu);
  const Systems<double> systems({method == Method::cg ? diffusion({9, 8}) : convection({9, 8}, 1)});
  LocalVector<double> x;
  const SolveResult alone =
      solve(matrix_of<double>(systems.references[0]), systems.b, x, {method, preconditioner});
  CHECK(std::abs(systems.check({method, preconditioner}) - alone.iterations) <= 1);
}

TEST_CASE("A batch's ILU is exact where there is no fill, in any order of the entries", "[many]") {
  // A band with a full last row and column, which is longer than a team.
  Triplets arrow{70, 70};
  Random random(true);
  for (Index i = 0; i < 70; ++i) {
    for (Index j = 69; j >= 0; --j) {
      if (std::abs(i - j) <= 2 || i == 69 || j == 69)
        arrow.entries.push_back({i, j, random.number() + (i == j ? 6.0 : 0.0)});
    }
  }
  CHECK(Systems<ComplexDouble>({arrow, scaled(arrow, 1e-150), scaled(arrow, 1e150)})
            .check({.preconditioner = Preconditioner::ilu}) == 1);
}

TEST_CASE("A batch gets complete factors where an order keeps them sparse, and else ILU", "[many]") {
  // In its own order, this one would fill in completely.
  Triplets hub = chain(60);
  for (Index i = 2; i < 60; ++i) hub.entries.insert(hub.entries.end(), {{0, i, 0.01}, {i, 0, -0.02}});
  for (const auto& [matrix, method] :
       {std::pair(hub, "bicgstab + direct"), {diffusion({7, 7, 7}), "bicgstab + ilu"}}) {
    const Systems<double> systems({matrix});
    LocalVector<double> x;
    CHECK(solve(systems.a, systems.b, x).method == method);
  }
}

TEST_CASE("A system that fails has its own status, and leaves the others alone", "[many]") {
  const Triplets good = laplacian({7, 6});
  Systems<double> systems(
      {good, scaled(good, not_a_number), laplacian({7, 6}, 3.3), good, good, scaled(good, 0.0), good});
  systems.b.column(3).fill(0);
  systems.b.column(4).set(2, infinity);
  auto x = LocalVector<double>::zeros(systems.n, 7, tested());
  x.fill(0.5);
  const BatchResult result = solve(systems.a, systems.b, x, {Method::cg, Preconditioner::jacobi});
  const std::vector expected = {Status::converged,  Status::not_finite, Status::breakdown, Status::converged,
                                Status::not_finite, Status::breakdown,  Status::converged};
  for (int k = 0; k < 7; ++k) CHECK(result.systems[k].status == expected[k]);
  CHECK(result.failures() == 4);
  for (const int k : {0, 6}) CHECK(systems.residuals_of(x, k).plain < 1e-8);
  for (const int k : {1, 4, 5}) CHECK(numbers_of(x.column(k)) == Numbers(systems.n, 0.5));
  CHECK(x.column(3).norm() == 0);
  CHECK(solve(systems.a, systems.b, x).systems[0].iterations == 0);
}

TEST_CASE("A batch stops at its limit, at rounding and at an absolute tolerance", "[many]") {
  const Systems<double> systems({laplacian({7, 6})});
  const auto outcome = [&](BatchOptions options) {
    options.preconditioner = Preconditioner::ilu;
    LocalVector<double> x;
    const SystemResult result = solve(systems.a, systems.b, x, options).systems[0];
    CHECK(std::abs(result.relative_residual - systems.residuals_of(x, 0).plain) < 1e-14);
    return result;
  };
  CHECK(outcome({.max_iterations = 2}).status == Status::iteration_limit);
  CHECK(outcome({.max_iterations = 2}).iterations == 2);
  CHECK(outcome({.relative_tolerance = 1e-19}).status == Status::rounding_limit);
  const SystemResult loose = outcome({.absolute_tolerance = 1e-2});
  CHECK(loose.status == Status::converged);
  CHECK(loose.relative_residual * systems.b.norm() <= 1e-2);
  CHECK(loose.iterations < outcome({}).iterations);
}

TEST_CASE("A huge row of a batch hides no error in the others, and a diagonal entry may be missing",
          "[many]") {
  Numbers rows(42, 1.0);
  rows[5] = 1e12;
  Systems<double> systems({scaled(laplacian({7, 6}), rows, Numbers(42, 1.0))});
  systems.b.set(5, 1e12);
  CHECK(systems.check({.preconditioner = Preconditioner::ilu}) > 1);
  const Systems<double> saddle({constrained(laplacian({4, 4}))});
  CHECK(saddle.check({}) == 1);
  CHECK(saddle.check({.preconditioner = Preconditioner::jacobi}) > 1);
}

TEST_CASE("A batch is one launch, and refuses what does not fit", "[many]") {
  const auto device = std::make_shared<EmulatedDevice>();
  Systems<double> systems(random_systems(false, {4, 3}, Coefficients::general, 40), device);
  auto x = LocalVector<double>::zeros(12, 40, device);
  device->synchronize();
  const Count before = device->counters().launches;
  CHECK(solve(systems.a, systems.b, x).converged());
  CHECK(device->counters().launches == before + 1);

  const auto refusal = [&](const BatchOptions& options = {}) {
    return error_of([&] { static_cast<void>(solve(systems.a, systems.b, x, options)); });
  };
  CHECK_THAT(refusal({.solver = Method::gmres}), ContainsSubstring("not 'gmres'"));
  CHECK_THAT(refusal({.preconditioner = Preconditioner::amg}), ContainsSubstring("not 'amg'"));
  CHECK_THAT(refusal({.relative_tolerance = -1}), ContainsSubstring("relative_tolerance"));
  systems.a.columns.set(1, 0);
  CHECK_THAT(refusal(), ContainsSubstring("column 0 twice"));
  systems.a.columns.set(1, 12);
  CHECK_THAT(refusal(), ContainsSubstring("out of range"));
  systems.b = LocalVector<double>(7, 1.0, device);
  CHECK_THAT(refusal(), ContainsSubstring("b is 7 x 1"));
  systems.a.count = 39;
  CHECK_THAT(refusal(), ContainsSubstring("39 matrices"));

  LocalVector<double> none;
  CHECK(solve(SparseBatch<double>{0, 0, std::vector{0}}, LocalVector<double>(), none).systems.empty());
}

}  // namespace krylith::testing
