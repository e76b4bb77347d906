// What a solve leaves behind, so that it can be repeated.
#include "../files/scratch.hpp"
#include "../solvers/system.hpp"

namespace krylith::testing {
namespace {

namespace fs = std::filesystem;
using files::testing::bytes_of;
using files::testing::Scratch;

TEST_CASE("A result's configuration repeats the solve, and its explanation gives the reason",
          "[configuration]") {
  const System<double> system(GENERATE(Method::cg, Method::gmres));
  LocalVector<double> x, again;
  const SolveResult result = solve(system.a, system.b, x);
  const SolveOptions options = parse_options(result.configuration());
  CHECK((options.solver != Method::automatic && options.preconditioner != Preconditioner::automatic));
  CHECK(solve(system.a, system.b, again, options).history == result.history);
  CHECK_THAT(result.explanation(),
             ContainsSubstring(result.attempts.at(0).reason) && ContainsSubstring("converged"));
  CHECK(Gmres(system.a).solve(system.b, x).configuration().empty());
}

TEMPLATE_TEST_CASE("A failure is saved as it was before the solve", "[configuration]", double, ComplexFloat) {
  using T = TestType;
  const Scratch scratch;
  const System<T> system(Method::cg, {6, 4});
  const LocalVector<T> guess = vector_of<T>(Random(is_complex<T>).numbers(24));
  const LocalVector<T> nodes = vector_of<T>(Random().numbers(24), 2);
  const SolveOptions options{.preconditioner = Preconditioner::jacobi,
                             .iteration = {.max_iterations = 2},
                             .save_failures = scratch / "new/place"};
  LocalVector<T> x = guess.clone();
  const SolveResult result = solve(system.a, system.b, x, options, {.coordinates = &nodes});

  const fs::path folder = scratch / "new/place/1";
  REQUIRE(result.saved_to == folder.string());
  check_entries(read_matrix<T>(folder / "A.mtx"), system.reference);
  CHECK(numbers_of(read_vector<T>(folder / "b.mtx")) == numbers_of(system.b));
  CHECK(numbers_of(read_vector<T>(folder / "guess.mtx")) == numbers_of(guess));
  CHECK(numbers_of(read_vector<double>(folder / "coordinates.mtx")) == numbers_of(nodes));
  CHECK(to_json(read_options(folder / "options.json")) == to_json(options));
  CHECK((bytes_of(folder / "replay.sh").find("single precision") != std::string::npos) == is_complex<T>);
}

TEST_CASE("Each failure gets a new folder, and no other solve gets one", "[configuration]") {
  const Scratch scratch;
  const System<double> system(Method::cg);
  const auto saved_to = [&](const IterationOptions& iteration) {
    LocalVector<double> x;
    return solve(system.a, system.b, x, {.iteration = iteration, .save_failures = scratch / "."}).saved_to;
  };
  CHECK(saved_to({}).empty());
  CHECK(saved_to({.monitor = [](int, double) { return false; }}).empty());
  CHECK(scratch.file_count() == 0);
  const fs::path taken = scratch.file("mine", "2");
  CHECK(fs::path(saved_to({.max_iterations = 1})).filename() == "1");
  CHECK(fs::path(saved_to({.max_iterations = 1})).filename() == "3");
  CHECK(bytes_of(taken) == "mine");
}

TEST_CASE("A failure that cannot be saved keeps its result and x", "[configuration]") {
  const Scratch scratch;
  const System<double> system(Method::cg);
  SolveOptions options{.iteration = {.max_iterations = 3}};
  LocalVector<double> expected, x;
  const SolveResult plain = solve(system.a, system.b, expected, options);
  options.save_failures = scratch.file("", "a-file");
  const SolveResult result = solve(system.a, system.b, x, options);
  CHECK_THAT(result.save_error, ContainsSubstring("a-file"));
  CHECK((result.saved_to.empty() && result.status == Status::iteration_limit &&
         result.history == plain.history));
  CHECK(numbers_of(x) == numbers_of(expected));
}

}  // namespace
}  // namespace krylith::testing
