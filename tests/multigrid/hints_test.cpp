// Systems of PDEs, and what a caller may tell multigrid beyond the matrix.
#include "problem.hpp"

namespace krylith::testing {

TEST_CASE("Multigrid finds the unknowns of a node, or is told of them", "[multigrid]") {
  const Coarsening coarsening = each_coarsening();
  for (const int unknowns : {2, 3, 5}) {
    CAPTURE(coarsening, unknowns);
    Problem problem(coupled(diffusion({21, 19}), unknowns));
    const int found = problem.iterations({.coarsening = coarsening});
    CHECK(found <= bound_for(coarsening, 22, 32));
    CHECK(problem.summary.options.block_size == unknowns);
    problem.a.convert_to(Format::bcsr, {.block_size = unknowns});
    CHECK(problem.iterations({.coarsening = coarsening, .block_size = unknowns}) <= found + 1);
  }
}

TEST_CASE("Rigid-body modes, from coordinates or as vectors, speed up elasticity", "[multigrid]") {
  const Beam beam(GENERATE(Grid{90, 9}, Grid{40, 5, 4}));
  const int d = beam.dimensions;
  CAPTURE(d);
  Problem problem(beam.stiffness);
  const auto coordinates = vector_of<double>(beam.coordinates, d, host_backend());
  const auto modes = vector_of<double>(beam.rigid_modes, d * (d + 1) / 2);
  const int without = problem.iterations({}), with = problem.iterations({}, {.coordinates = &coordinates});
  CHECK(3 * with <= 2 * without);
  CHECK(with <= 40);
  CHECK(problem.summary.levels.size() >= 3);
  CHECK(std::abs(problem.iterations({}, {.near_null_space = &modes}) - with) <= 2);

  Numbers far = scaled(beam.coordinates, 1e-3);
  for (Number& value : far) value += 1e4;
  const auto moved = vector_of<double>(far, d);
  CHECK(problem.iterations({}, {.coordinates = &moved}) <= with + 2);

  for (const Coarsening coarsening : {Coarsening::aggregation, Coarsening::pairwise}) {
    CAPTURE(coarsening);
    CHECK(problem.iterations({.coarsening = coarsening}, {.coordinates = &coordinates}) <
          problem.iterations({.coarsening = coarsening}));
  }
}

SCALAR_TEST_CASE("A near-null vector tells multigrid of a smooth mode that is not constant", "[multigrid]") {
  const Triplets a = diffusion({40, 37});
  Numbers phases = Random(is_complex<TestType>).numbers(a.rows), conjugates;
  for (Number& phase : phases) conjugates.push_back(conj(phase /= std::abs(phase)));
  Problem<TestType> problem(scaled(a, phases, conjugates));
  problem.set_solution(phases);
  const auto mode = vector_of<TestType>(phases);
  const int with = problem.iterations({}, {.near_null_space = &mode});
  CHECK(with <= 20);
  CHECK(3 * with <= 2 * problem.iterations({}));
}

TEST_CASE("Near-null vectors may be dependent, or zero", "[multigrid]") {
  Problem problem(diffusion({33, 31}));
  Numbers values(2 * problem.a.rows(), 1);
  values.resize(3 * problem.a.rows());
  const auto modes = vector_of<double>(values, 3);
  CHECK(problem.iterations({}, {.near_null_space = &modes}) <= 20);
}

TEST_CASE("Multigrid cycles on a caller's prolongators, and goes on below them", "[multigrid]") {
  Problem problem(diffusion({63, 63}));
  const auto first = matrix_of<double>(bilinear_prolongator(31));
  const auto second = matrix_of<double>(bilinear_prolongator(15), Format::ell, host_backend());
  const auto third = matrix_of<double>(bilinear_prolongator(7));
  const auto rows = [&] {
    std::vector<Index> sizes;
    for (const auto& level : problem.summary.levels) sizes.push_back(level.rows);
    return sizes;
  };
  CHECK(problem.iterations({.coarsest_rows = 300}, {.prolongators = {&first, &second, &third}}) <= 10);
  CHECK(rows() == std::vector{63 * 63, 31 * 31, 15 * 15, 7 * 7});
  CHECK(problem.iterations({}, {.prolongators = {&first}}) <= 16);
  REQUIRE(rows().size() >= 3);
  CHECK(rows()[1] == 31 * 31);
}

TEST_CASE("Any operator can be the smoother", "[multigrid]") {
  using Pointer = std::shared_ptr<const Operator<double>>;
  Problem problem(diffusion({33, 31}));
  std::vector<Index> seen;
  const auto jacobi = [&](const LocalMatrix<double>& level) -> Pointer {
    seen.push_back(level.rows());
    auto damped = level.clone();
    damped.scale(1.5);
    return Jacobi(damped).share();
  };
  CHECK(problem.iterations({}, {.smoother = jacobi}) <= 22);
  REQUIRE(seen.size() + 1 == problem.summary.levels.size());
  for (std::size_t l = 0; l < seen.size(); ++l) CHECK(seen[l] == problem.summary.levels[l].rows);
  CHECK(!problem.summary.options.reduced_precision);

  const auto krylov = [](const LocalMatrix<double>& level) -> Pointer {
    return Gmres(level, {.max_iterations = 3}).share();
  };
  CHECK(problem.iterations({.smoother = {.sweeps = 1}}, {.smoother = krylov}, Method::gmres) <= 16);
  const auto exact = [](const LocalMatrix<double>& level) -> Pointer {
    return Cg(level, {.relative_tolerance = 1e-10}).share();
  };
  CHECK(problem.iterations({.smoother = {.sweeps = 1}}, {.smoother = exact}) == 1);
}

TEST_CASE("Multigrid refuses hints that do not fit", "[multigrid]") {
  const auto a = matrix_of<double>(diffusion({6, 10}));
  const auto error_with = [&](const AmgHints<double>& hints, AmgOptions options = {}) {
    options.coarsest_rows = few_rows;
    return error_of([&] { (void)Amg(a, options, hints).summary(); });
  };
  const auto block = [](Index rows, Index columns, double value = 1) {
    return vector_of<double>(Numbers(rows * columns, value), columns);
  };
  for (const auto& bad : {block(60, 1), block(15, 4), block(29, 2), block(60, 3), block(30, 2, not_a_number)})
    CHECK_THAT(error_with({.coordinates = &bad}), ContainsSubstring("coordinates"));
  for (const auto& bad : {block(59, 1), block(60, 33), block(60, 2, infinity)})
    CHECK_THAT(error_with({.near_null_space = &bad}), ContainsSubstring("near-null space"));
  const auto coordinates = block(30, 2), mode = block(60, 1);
  CHECK_THAT(error_with({.coordinates = &coordinates, .near_null_space = &mode}), ContainsSubstring("both"));
  CHECK_THAT(error_with({.coordinates = &coordinates}, {.block_size = 3}), ContainsSubstring("block_size"));
  CHECK_THAT(error_with({.near_null_space = &mode}, {Coarsening::classical}), ContainsSubstring("classical"));

  const auto p = matrix_of<double>(Random().sparse(60, 9));
  CHECK_THAT(error_with({.prolongators = {&p, &p}}), ContainsSubstring("9 rows"));
  CHECK_THAT(error_with({.prolongators = {nullptr}}), ContainsSubstring("prolongator"));
  CHECK_THAT(error_with({.smoother = [](const auto&) { return nullptr; }}), ContainsSubstring("smoother"));
  CHECK_THAT(error_with({.smoother = [&](const auto&) { return p.share(); }}), ContainsSubstring("smoother"));
}

}  // namespace krylith::testing
