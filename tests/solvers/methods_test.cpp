// What defines each Krylov method.
#include <algorithm>

#include "../support/emulated_device.hpp"
#include "system.hpp"

namespace krylith::testing {
namespace {

#define REAL_AND_COMPLEX(name) TEMPLATE_TEST_CASE(name, "[methods]", double, ComplexDouble)

Numbers difference(Numbers x, const Numbers& y) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] -= y[i];
  return x;
}

double cosine(const Numbers& x, const Numbers& y) {
  return std::abs(dot(x, y).values[0]) / norm(x) / norm(y);
}

Triplets diagonal(Index n, const std::function<Number(Index)>& entry) {
  Triplets a{n, n};
  for (Index i = 0; i < n; ++i) a.entries.push_back({i, i, entry(i)});
  return a;
}

/// A solve, with each iterate and its true residual.
struct Trace {
  template <class T>
  Trace(const System<T>& system, KrylovSolver<T> solver) {
    solver.options().on_iterate = [&](const void* x) {
      xs.push_back(
          numbers_of(LocalVector<T>(Array<T>::copy_of(static_cast<const T*>(x), system.a.cols(), tested()))));
      rs.push_back(difference(system.rhs, multiply(system.reference, xs.back()).values));
    };
    LocalVector<T> x;
    result = solver.solve(system.b, x);
    REQUIRE(std::ssize(xs) == result.iterations);
  }

  std::vector<Numbers> xs, rs;
  SolveResult result;
};

void check_same_iterates(const Trace& first, const Trace& second) {
  REQUIRE((first.result.converged() && second.result.converged() && first.xs.size() > 4));
  CHECK(std::abs(first.result.iterations - second.result.iterations) <= 1);
  for (std::size_t k = 0; k < std::min({first.xs.size(), second.xs.size(), std::size_t{8}}); ++k)
    CHECK(relative_error(first.xs[k], second.xs[k]) < 1e-9);
}

}  // namespace

REAL_AND_COMPLEX("Flexible and pipelined CG have the iterates of CG, and CR those of MINRES") {
  const System<TestType> system(Method::cg);
  const Jacobi jacobi(system.a);
  const Neumann polynomial(system.a, {.sweeps = 1, .reduced_precision = false});
  for (const Operator<TestType>* m : std::vector<const Operator<TestType>*>{nullptr, &jacobi, &polynomial}) {
    const auto trace = [&](Method method) {
      return Trace(system, KrylovSolver<TestType>(method, system.a, m));
    };
    check_same_iterates(trace(Method::fcg), trace(Method::cg));
    check_same_iterates(trace(Method::pipelined_cg), trace(Method::cg));
    check_same_iterates(trace(Method::cr), trace(Method::minres));
  }
}

REAL_AND_COMPLEX("The residual of CR is the least in its Krylov space") {
  const System<TestType> system(Method::cr);
  check_same_iterates(Trace(system, Cr(system.a)), Trace(system, Gmres(system.a, {.restart = 200})));
}

TEST_CASE("Flexible CG keeps each step conjugate to the last, whatever the preconditioner does",
          "[methods]") {
  const System<double> system(laplacian({12, 11}));
  const auto trace = [&](Method method, bool says_it_varies) {
    const auto erratic = [random = Random()](const auto& x, auto& y) mutable {
      Numbers values = numbers_of(x);
      for (Number& value : values) value *= 1 + random.below(4);
      y.copy_from(vector_of<double>(values));
    };
    const FunctionOperator<double> m(132, 132, erratic, {.backend = tested(), .varies = says_it_varies});
    return Trace(system, KrylovSolver<double>(method, system.a, &m, {.max_iterations = 10}));
  };
  const auto worst_cosine = [&](const std::vector<Numbers>& xs) {
    double worst = 0;
    for (std::size_t k = 2; k < xs.size(); ++k) {
      const Numbers product = multiply(system.reference, difference(xs[k], xs[k - 1])).values;
      worst = std::max(worst, cosine(difference(xs[k - 1], xs[k - 2]), product));
    }
    return worst;
  };
  CHECK(worst_cosine(trace(Method::fcg, false).xs) < 1e-12);
  CHECK(worst_cosine(trace(Method::cg, true).xs) < 1e-12);
  CHECK(worst_cosine(trace(Method::cg, false).xs) > 1e-3);
}

REAL_AND_COMPLEX("Deflated CG keeps its residuals orthogonal to the vectors, even to ones that repeat") {
  const System<TestType> system(Method::cg);
  const Index n = system.a.rows();
  Numbers block = Random(is_complex<TestType>, 9).numbers(6 * n);
  std::copy_n(block.begin(), n, block.begin() + 5 * n);
  const auto vectors = vector_of<TestType>(block, 6);
  const Trace trace(system, DeflatedCg(system.a, Jacobi(system.a), vectors));
  CHECK(trace.result.converged());
  for (const Numbers& r : trace.rs) {
    for (Index j = 0; j < 6; ++j)
      CHECK(cosine(numbers_of(vectors.column(j)), r) * norm(r) < 1e-12 * norm(system.rhs));
  }
}

TEST_CASE("Deflated CG does not see the eigenvalues whose vectors it is given", "[methods]") {
  const System<double> system(diagonal(60, [](Index i) { return i < 3 ? 1e-3 * (i + 1) : 1.0 + i % 4; }));
  Numbers block(180);
  for (Index j = 0; j < 3; ++j) block[61 * j] = 1;
  const auto vectors = vector_of<double>(block, 3);
  CHECK(system.check(Cg(system.a)) >= 7);
  CHECK(system.check(DeflatedCg(system.a, vectors)) == 4);
  CHECK(system.check(DeflatedCg(as_function(system.a), vectors)) == 4);
  LocalVector<double> x;
  const SolveOptions options{.solver = Method::deflated_cg, .preconditioner = Preconditioner::none};
  CHECK(solve(system.a, system.b, x, options, {.near_null_space = &vectors}).iterations == 4);

  CHECK_THAT(error_of([&] { system.check(DeflatedCg(as_function(system.a))); }),
             ContainsSubstring("needs deflation vectors"));
  CHECK_THAT(error_of([&] { system.check(DeflatedCg(system.a, vector_of<double>(block, 2))); }),
             ContainsSubstring("90 x 2"));
  block[7] = not_a_number;
  CHECK_THAT(error_of([&] { system.check(DeflatedCg(system.a, vector_of<double>(block, 3))); }),
             ContainsSubstring("not finite"));
}

TEST_CASE("Deflation by subdomains saves iterations, and more with more of them", "[methods]") {
  Triplets reference = laplacian({60, 50});
  const bool is_singular = GENERATE(false, true);
  const Numbers sums = multiply(reference, Numbers(reference.rows, 1)).values;
  for (auto& [i, j, value] : reference.entries) value -= is_singular && i == j ? sums[i] : 0;
  System<double> system(reference);
  system.rhs = multiply(reference, system.rhs).values, system.b = vector_of<double>(system.rhs);
  const int plain = system.check(Cg(system.a)), deflated = system.check(DeflatedCg(system.a));
  CHECK(deflated < 0.6 * plain);
  CHECK(system.check(DeflatedCg(system.a, {.subdomains = 300})) < deflated);
}

TEST_CASE("The residuals of COCG are orthogonal without a conjugate", "[methods]") {
  Triplets helmholtz = laplacian({12, 11}, 1.5);
  for (auto& [i, j, value] : helmholtz.entries) value += i == j ? Number(0, 0.1 * (i % 3)) : 0;
  const System<ComplexDouble> system(helmholtz);
  const Trace trace(system, Cocg(system.a));
  CHECK(trace.result.converged());
  for (int i = 1; i < 8; ++i) {
    Numbers conjugate = trace.rs[i];
    for (Number& value : conjugate) value = std::conj(value);
    for (int j = 0; j < i; ++j) CHECK(cosine(conjugate, trace.rs[j]) < 1e-10);
  }
}

REAL_AND_COMPLEX("BiCGStab(1) is BiCGStab, and a cycle of a higher degree does better than as many of it") {
  const System<TestType> system(Method::bicgstab);
  const Jacobi jacobi(system.a);
  check_same_iterates(Trace(system, BicgstabL(system.a, jacobi, {.degree = 1})),
                      Trace(system, Bicgstab(system.a, jacobi)));
  const Trace plain(system, Bicgstab(system.a));
  for (const int l : {2, 3, 4, 8}) {
    const Trace trace(system, BicgstabL(system.a, {.degree = l}));
    CHECK(trace.result.converged());
    CHECK(norm(trace.rs[l - 1]) < norm(plain.rs[l - 1]));
  }
}

TEST_CASE("BiCGStab(2) copes with eigenvalues near the imaginary axis, where BiCGStab stalls", "[methods]") {
  Triplets a = diagonal(200, [](Index) { return 0.01; });
  for (Index i = 0; i < 200; i += 2)
    a.entries.push_back({i, i + 1, 1 + i / 200.0}), a.entries.push_back({i + 1, i, -1 - i / 200.0});
  const System<double> system(a);
  const int iterations = system.check(BicgstabL(system.a));
  LocalVector<double> x;
  CHECK(!Bicgstab(system.a, {.max_iterations = 4 * iterations}).solve(system.b, x).converged());
}

REAL_AND_COMPLEX("QMRCGStab stays within its bound of BiCGStab's best residual, and rises far less") {
  Triplets a = laplacian({20, 19});
  for (auto& [i, j, value] : a.entries) value += j == i + 1 ? 1.5 : j == i - 1 ? -1.5 : 0;
  const System<TestType> system(a);
  const Trace smooth(system, Qmrcgstab(system.a)), rough(system, Bicgstab(system.a));
  REQUIRE((smooth.result.converged() && rough.result.converged()));
  double best = norm(system.rhs), smooth_rise = 0, rough_rise = 0;
  for (int k = 1; k < 20; ++k) {
    best = std::min(best, norm(rough.rs[k]));
    CHECK(norm(smooth.rs[k]) <= std::sqrt(2 * k + 3) * best);
    smooth_rise = std::max(smooth_rise, norm(smooth.rs[k]) / norm(smooth.rs[k - 1]));
    rough_rise = std::max(rough_rise, norm(rough.rs[k]) / norm(rough.rs[k - 1]));
  }
  CHECK(smooth_rise < 1.1);
  CHECK(rough_rise > 1.4);
}

REAL_AND_COMPLEX("IDR(s) ends within n + n / s products") {
  Triplets a = Random(is_complex<TestType>).by_rows(12, 12, [](Index) { return 12; });
  for (auto& [i, j, value] : a.entries) value += i == j ? 2 : 0;
  const System<TestType> system(a);
  for (const int s : {1, 2, 3, 4, 6, 16}) {
    CAPTURE(s);
    LocalVector<TestType> x;
    const int iterations =
        Idr(system.a, {.relative_tolerance = 1e-6, .shadow_vectors = s}).solve(system.b, x).iterations;
    CHECK(iterations >= 12);
    CHECK(iterations <= 12 + 12 / s);
  }
}

REAL_AND_COMPLEX("A compressed basis takes half the memory, and GMRES still reaches double precision") {
  const auto run = [](Method method, const BackendPtr& backend, bool compressed, const Work& at_the_end) {
    const System<TestType> system(laplacian({41, 37}, -0.1), backend);
    const Ilu ilu(system.a);
    const KrylovSolver<TestType> solver(method, system.a, method == Method::fgmres ? &ilu : nullptr,
                                        {.relative_tolerance = 1e-13, .compressed_basis = compressed});
    LocalVector<TestType> x;
    const SolveResult result = solver.solve(system.b, x);
    check_solved(result, system.reference, system.rhs, x, 1e-13);
    at_the_end();
    return result.iterations;
  };
  for (const Method method : {Method::gmres, Method::fgmres})
    CHECK(run(method, tested(), true, [] {}) <= 1.1 * run(method, tested(), false, [] {}) + 2);
  const auto device = std::make_shared<EmulatedDevice>();
  Count saved = 0;
  run(Method::gmres, device, false, [&] { saved += device->counters().live_bytes; });
  run(Method::gmres, device, true, [&] { saved -= device->counters().live_bytes; });
  CHECK(saved > 0.45 * 31 * 41 * 37 * sizeof(TestType));
}

REAL_AND_COMPLEX("Chebyshev iteration damps each eigenvector by its polynomial, and Richardson by a power") {
  const auto eigenvalue = [](Index i) { return 1 + i / 2.0; };
  const System<TestType> system(diagonal(21, eigenvalue));
  const Trace chebyshev(system,
                        ChebyshevIteration(system.a, {.smallest_eigenvalue = 1, .largest_eigenvalue = 11}));
  const Trace richardson(system, Richardson(system.a, {.damping = 0.125}));
  REQUIRE((chebyshev.result.converged() && richardson.result.converged()));
  for (int k = 1; k <= 12; ++k) {
    for (Index i = 0; i < 21; ++i) {
      const double factor = std::cos(k * std::acos((6 - eigenvalue(i)) / 5)) / std::cosh(k * std::acosh(1.2));
      CHECK(std::abs(chebyshev.rs[k - 1][i] - factor * system.rhs[i]) < 1e-13);
      CHECK(std::abs(richardson.rs[k - 1][i] - std::pow(1 - eigenvalue(i) / 8, k) * system.rhs[i]) < 1e-13);
    }
  }
}

TEST_CASE("Chebyshev iteration does almost as well with estimated bounds as with exact ones", "[methods]") {
  const double smallest = 4 - 2 * std::cos(M_PI / 31) - 2 * std::cos(M_PI / 28), largest = 8 - smallest;
  const System<double> system(laplacian({30, 27})), negative(scaled(system.reference, -1));
  const int exact = system.check(
      ChebyshevIteration(system.a, {.smallest_eigenvalue = smallest, .largest_eigenvalue = largest}));
  for (const IterationOptions& options : std::vector<IterationOptions>{
           {}, {.smallest_eigenvalue = smallest}, {.largest_eigenvalue = largest}}) {
    CHECK(system.check(ChebyshevIteration(system.a, options)) <= 1.15 * exact);
    CHECK(negative.check(ChebyshevIteration(negative.a, options)) <= 1.15 * exact);
  }
  LocalVector<double> x;
  CHECK(ChebyshevIteration(system.a, {.smallest_eigenvalue = 1, .largest_eigenvalue = 4})
            .solve(system.b, x)
            .status == Status::breakdown);
}

}  // namespace krylith::testing
