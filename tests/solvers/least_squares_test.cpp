// LSQR, on systems of any shape and rank.
#include <algorithm>

#include "system.hpp"

namespace krylith::testing {
namespace {

Triplets tall(bool complex, Index rows = 150, Index cols = 40) {
  return Random(complex).by_rows(rows, cols, [](Index) { return 4; });
}

/// |A^H r| / (|A| |r|)
double normal_residual(const Triplets& a, const Numbers& b, const Numbers& x) {
  const Numbers r = combine(-1, multiply(a, x), b).values;
  return norm(multiply(transposed(a, true), r).values) / norm(dense(a)) / norm(r);
}

}  // namespace

SCALAR_TEST_CASE("LSQR says when x is only a least-squares solution", "[methods]") {
  const double tolerance = sizeof(Real<TestType>) == 4 ? 1e-5 : 1e-8;
  System<TestType> system(tall(is_complex<TestType>));
  for (const Format format : {Format::csr, Format::dense}) {
    system.a.convert_to(format);
    LocalVector<TestType> x;
    const SolveResult result = solve(system.a, system.b, x, {.solver = Method::lsqr});
    INFO(result);
    CHECK((result.status == Status::least_squares && result.converged() && result.relative_residual > 0.5));
    const double actual = normal_residual(system.reference, system.rhs, numbers_of(x));
    CHECK((actual <= 1.01 * tolerance && std::abs(result.normal_residual - actual) < 0.05 * tolerance));
    CHECK(std::is_sorted(result.history.rbegin(), result.history.rend()));
    CHECK(Lsqr(system.a).solve(system.b, x).iterations == 0);
  }
  const Numbers truth = Random(is_complex<TestType>).numbers(40);
  LocalVector<TestType> x;
  CHECK(Lsqr(system.a).solve(vector_of<TestType>(multiply(system.reference, truth).values), x).status ==
        Status::converged);
  CHECK(relative_error(numbers_of(x), truth) < 100 * tolerance);
}

TEMPLATE_TEST_CASE("Of many solutions, LSQR finds the shortest", "[methods]", double, ComplexDouble) {
  Triplets repeated = tall(is_complex<TestType>);
  for (const auto& [i, j, value] : tall(is_complex<TestType>).entries)
    repeated.entries.push_back({i, j + 40, value});
  repeated.cols = 81;
  for (const Triplets& a : {transposed(tall(is_complex<TestType>), false), repeated}) {
    // The shortest lies in the range of A^H.
    const Numbers shortest =
        multiply(transposed(a, true), Random(is_complex<TestType>, 3).numbers(a.rows)).values;
    LocalVector<TestType> x;
    CHECK(
        Lsqr(matrix_of<TestType>(a)).solve(vector_of<TestType>(multiply(a, shortest).values), x).converged());
    CHECK(relative_error(numbers_of(x), shortest) < 1e-6);
  }
}

TEST_CASE("LSQR's preconditioner is built on the normal equations, and leaves the solution as it is",
          "[methods]") {
  Triplets a = tall(true);
  for (auto& [i, j, value] : a.entries) value *= 1 + (j * j >> 3);
  const System<ComplexDouble> system(a);
  int previous = std::numeric_limits<int>::max();
  for (const auto preconditioner : {Preconditioner::none, Preconditioner::jacobi, Preconditioner::direct}) {
    LocalVector<ComplexDouble> x;
    const SolveResult result = solve(system.a, system.b, x, {Method::lsqr, preconditioner});
    CHECK((result.status == Status::least_squares && result.iterations < previous));
    CHECK(normal_residual(a, system.rhs, numbers_of(x)) <= 1.01e-8);
    previous = result.iterations;
  }
  CHECK(previous == 1);
}

TEST_CASE("LSQR takes functions, blocks of right-hand sides, and serves as an operator", "[methods]") {
  const System<double> system(tall(false));
  const auto transpose = matrix_of<double>(transposed(system.reference, true));
  const auto a = as_function(system.a), adjoint = as_function(transpose);
  LocalVector<double> x, y, block;
  CHECK(Lsqr<double>::with_adjoint(a, adjoint).solve(system.b, x).status == Status::least_squares);
  CHECK(normal_residual(system.reference, system.rhs, numbers_of(x)) < 2e-8);
  Lsqr(system.a).apply(system.b, y);
  CHECK(relative_error(numbers_of(y), numbers_of(x)) < 1e-6);
  const auto b = vector_of<double>(Random().numbers(300), 2);
  CHECK(solve(system.a, b, block, {.solver = Method::lsqr}).status == Status::least_squares);
  for (Index j = 0; j < 2; ++j)
    CHECK(normal_residual(system.reference, numbers_of(b.column(j)), numbers_of(block.column(j))) <= 1.01e-8);

  CHECK_THAT(error_of([&] { (void)Lsqr(a).solve(system.b, x); }), ContainsSubstring("needs the adjoint"));
  CHECK_THAT(error_of([&] { (void)Lsqr<double>::with_adjoint(a, a).solve(system.b, x); }),
             ContainsSubstring("the adjoint is 150 x 40"));
  CHECK_THAT(error_of([&] { (void)solve(system.a, system.b, x); }), ContainsSubstring("lsqr"));
}

TEST_CASE("LSQR ends honestly where it has nothing to gain", "[methods]") {
  const System<double> system(tall(false));
  LocalVector<double> x, y, z;
  const SolveResult strict = Lsqr(system.a, {.relative_tolerance = 1e-20}).solve(system.b, x);
  CHECK(
      (strict.status == Status::rounding_limit && strict.iterations < 500 && strict.normal_residual < 1e-14));
  CHECK(Lsqr(system.a, {.max_iterations = 3}).solve(system.b, y).status == Status::iteration_limit);
  CHECK(Lsqr(LocalMatrix<double>(150, 40, tested())).solve(system.b, z).status == Status::least_squares);
  CHECK((z.rows() == 40 && z.norm() == 0));
}

TEST_CASE("LSQR says so if its preconditioner cannot square the entries", "[methods]") {
  const System<double> system(scaled(laplacian({4, 3}), 1e200));
  LocalVector<double> x;
  CHECK_THAT(error_of([&] {
               static_cast<void>(solve(system.a, system.b, x, {Method::lsqr, Preconditioner::jacobi}));
             }),
             ContainsSubstring("squared"));
}

}  // namespace krylith::testing
