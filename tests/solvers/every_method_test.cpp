// What holds for every method.
#include "../support/emulated_device.hpp"
#include "system.hpp"

namespace krylith::testing {
namespace {

Method each_method() { return GENERATE(from_range(every_method())); }

/// Richardson needs a preconditioner, if only for its scale, and LSQR needs none of the usual kind.
template <class T>
KrylovSolver<T> solver_for(Method method, const LocalMatrix<T>& a, IterationOptions options = {}) {
  const Jacobi jacobi(a);
  return {method, a, method == Method::lsqr ? nullptr : &jacobi, std::move(options)};
}

}  // namespace

SCALAR_TEST_CASE("Every method converges in each precision, down to no unknowns", "[methods]") {
  const Method method = each_method();
  CAPTURE(method);
  for (const Triplets& a : {Triplets{}, Triplets{1, 1, {{0, 0, -3}}}, System<TestType>(method).reference}) {
    const System<TestType> system(a);
    system.check(solver_for(method, system.a));
    system.check(solver_for(method, system.a, {.scale_rows = true}));
  }
}

TEST_CASE("Every method reports its true residual, and is not disturbed by being watched", "[methods]") {
  const Method method = each_method();
  CAPTURE(method);
  const System<ComplexDouble> system(method);
  auto solver = solver_for(method, system.a, {.restart = 7});
  LocalVector<ComplexDouble> x, watched_x;
  const SolveResult unwatched = solver.solve(system.b, x);
  std::size_t k = 0;
  solver.options().on_iterate = [&](const void* address) {
    const LocalVector iterate(
        Array<ComplexDouble>::copy_of(static_cast<const ComplexDouble*>(address), x.rows(), tested()));
    const double actual = residuals(system.reference, system.rhs, numbers_of(iterate)).plain;
    CHECK(std::abs(actual - unwatched.history.at(++k)) < 1e-3 * actual + 1e-14);
  };
  CHECK(solver.solve(system.b, watched_x).iterations == unwatched.iterations);
  CHECK((std::cmp_equal(k, unwatched.iterations) &&
         relative_error(numbers_of(watched_x), numbers_of(x)) < 1e-12));
}

TEST_CASE("Every method iterates on a device without transfers or allocations", "[methods]") {
  const Method method = each_method();
  CAPTURE(method);
  const auto device = std::make_shared<EmulatedDevice>();
  const System<double> system(laplacian({400, 3}, 0.5857), device);
  auto solver =
      solver_for(method, system.a,
                 {.relative_tolerance = 0, .restart = 100, .subdomains = 2, .smallest_eigenvalue = 1e-4});
  const auto cost = [&](int iterations) {
    solver.options().max_iterations = iterations;
    LocalVector<double> x(system.a.rows(), 0.0, device);
    const EmulatedDevice::Counters before = device->counters();
    CHECK(solver.solve(system.b, x).iterations == iterations);
    return std::pair(device->counters().transfers - before.transfers,
                     device->counters().allocations - before.allocations);
  };
  cost(100);
  const auto shorter = cost(20), longer = cost(100);
  CHECK(longer.first - shorter.first <= 80 / 16);  // The host looks in once a batch.
  CHECK(longer.second == 0);
}

TEST_CASE("Every method serves as a preconditioner", "[methods]") {
  const Method method = each_method();
  CAPTURE(method);
  const System<double> system(method);
  CHECK(system.check(Fgmres(system.a, solver_for(method, system.a, {.relative_tolerance = 1e-3}))) <= 3);
}

TEST_CASE("Every method is blind to the scale of its system", "[methods]") {
  const Method method = each_method();
  const auto iterations = [&](double a_factor, double b_factor) {
    CAPTURE(method, a_factor, b_factor);
    System<double> system(method);
    system.a.scale(a_factor), system.reference = scaled(system.reference, a_factor);
    system.b.scale(b_factor), system.rhs = scaled(system.rhs, b_factor);
    if (method == Method::richardson) return system.check(Richardson(system.a, {.damping = 0.02 / a_factor}));
    return system.check(
        {method, system.a, nullptr, {.compressed_basis = method == Method::gmres, .degree = 4}});
  };
  const int unscaled = iterations(1, 1);
  for (const double factor : {1e200, 1e-200, 1e45})
    CHECK(std::abs(iterations(factor, factor) - unscaled) <= unscaled / 4);
}

TEST_CASE("On a system that does not suit it, every method tells the truth about a finite x", "[methods]") {
  const Method method = each_method();
  const Triplets skew{2, 2, {{0, 1, 1}, {1, 0, -1}}},
      singular{3, 3, {{0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 1}, {2, 2, 2}}};
  for (const Triplets& a :
       {skew, singular, Triplets{3, 3}, laplacian({6, 5}, 3.3), Random().sparse(30, 30)}) {
    const System<double> system(a);
    LocalVector<double> x;
    const SolveResult result =
        KrylovSolver<double>(method, system.a, nullptr, {.max_iterations = 200}).solve(system.b, x);
    INFO(result << ", with " << a.entries.size() << " entries");
    const double actual = residuals(a, system.rhs, numbers_of(x)).plain;
    CHECK(std::isfinite(x.norm()));
    CHECK(std::abs(result.relative_residual - actual) <= 1e-6 * actual + 1e-14 * (1 + x.norm()));
    CHECK((result.status != Status::converged || actual <= 1.01e-8));
  }
}

TEST_CASE("Every method ends early when the tolerance is below rounding", "[methods]") {
  const Method method = each_method();
  const System<double> system(method);
  LocalVector<double> x;
  const SolveResult result = solver_for(method, system.a, {.relative_tolerance = 1e-20}).solve(system.b, x);
  INFO(result);
  CHECK((result.status == Status::rounding_limit && result.iterations < 3000 &&
         result.relative_residual < 1e-14));
}

TEST_CASE("A solver follows a change of its method's options, and refuses bad ones", "[methods]") {
  const System<double> system(laplacian({12, 11}));
  Idr solver(system.a, {.shadow_vectors = 1});
  const int with_one = system.check(solver);
  solver.options().shadow_vectors = 8;
  CHECK(system.check(solver) < with_one);
  const std::pair<IterationOptions, std::string> refused[] = {
      {{.degree = 9}, "degree"},
      {{.shadow_vectors = 0}, "shadow_vectors"},
      {{.subdomains = -1}, "subdomains"},
      {{.damping = 0}, "damping"},
      {{.largest_eigenvalue = 0}, "largest_eigenvalue"},
      {{.smallest_eigenvalue = 2, .largest_eigenvalue = 1}, "smallest_eigenvalue"}};
  for (const auto& [options, name] : refused) {
    solver.options() = options;
    CHECK_THAT(error_of([&] { system.check(solver); }), ContainsSubstring(name));
  }
}

TEST_CASE("Every method repeats bit for bit, whatever the number of threads", "[large]") {
  const RestoreBackend restore;
  const Triplets reference = laplacian({201, 177});
  std::map<Method, std::vector<double>> first;
  for (const int threads : {1, 3}) {
    set_backend("host", {.threads = threads});
    const System<double> system(reference);
    for (const Method method : every_method()) {
      LocalVector<double> x;
      const IterationOptions options{.max_iterations = 12, .compressed_basis = true};
      CHECK(solver_for(method, system.a, options).solve(system.b, x).iterations == 12);
      CHECK((first.emplace(method, x.to_vector()).first->second == x.to_vector()));
    }
  }
}

}  // namespace krylith::testing
