// krylith-bench-mfem [CELLS [ROUNDS [PROBLEM...]]]
// Times set-up and solve, from MFEM's assembled HypreParMatrix to a true relative residual of 1e-8, for
// Krylith and for CG with MFEM's BoomerAMG. On several processes, only BoomerAMG runs.
#include <fmt/core.h>

#include <map>

#include "bench/timing.hpp"
#include "examples/mfem/problem.hpp"
#include "krylith/adapters/mfem.hpp"

namespace krylith::bench {
namespace {

using ParallelProblem =
    Problem<mfem::ParFiniteElementSpace, mfem::ParGridFunction, mfem::ParBilinearForm, mfem::ParLinearForm>;
constexpr double tolerance = 1e-8;

struct Kind {
  double share;  ///< Of the cells along an edge
  int degree;
  bool is_elastic;
};
const std::map<std::string, Kind> kinds = {
    {"poisson", {1, 1, false}}, {"quadratic", {0.4, 2, false}}, {"elasticity", {0.5, 1, true}}};

std::string solve_by_krylith(ParallelProblem& problem, bool is_elastic) {
  MfemSolver solver;
  if (is_elastic) solver.SetElasticity(problem.space);
  solver.SetOperator(*problem.A);
  solver.Mult(problem.B, problem.X);
  const SolveResult& result = solver.result();
  return fmt::format("{} iterations of {}; set-up {:.0f} ms, solve {:.0f} ms", result.iterations,
                     result.method, result.setup_seconds * 1e3, result.solve_seconds * 1e3);
}

std::string solve_by_hypre(ParallelProblem& problem, bool is_elastic) {
  const auto& a = *problem.A.As<mfem::HypreParMatrix>();
  mfem::HypreBoomerAMG amg(a);
  // SetElasticityOptions takes several times as long on this problem.
  if (is_elastic) amg.SetSystemsOptions(3);
  amg.SetPrintLevel(0);
  mfem::HyprePCG cg(a);
  cg.SetTol(tolerance);
  cg.SetMaxIter(1000);
  HYPRE_PCGSetTwoNorm(cg, 1);
  cg.SetPreconditioner(amg);
  cg.Mult(problem.B, problem.X);
  int iterations = 0;
  cg.GetNumIterations(iterations);
  return fmt::format("{} iterations", iterations);
}

void require_solved(const ParallelProblem& problem) {
  mfem::Vector r(problem.B.Size());
  problem.A->Mult(problem.X, r);
  r -= problem.B;
  const auto norm = [](const mfem::Vector& v) { return std::sqrt(mfem::InnerProduct(MPI_COMM_WORLD, v, v)); };
  if (!(norm(r) <= 1.01 * tolerance * norm(problem.B))) throw Error("a solve missed the tolerance");
}

void compare(const std::string& name, int cells, int rounds) {
  if (!kinds.contains(name)) throw InvalidArgument("the problems are poisson, quadratic and elasticity");
  const Kind kind = kinds.at(name);
  cells = static_cast<int>(cells * kind.share);
  mfem::Mesh whole = mfem::Mesh::MakeCartesian3D(cells, cells, cells, mfem::Element::TETRAHEDRON);
  // On a uniform mesh the matrix would be a stencil, which suits Krylith better than a real mesh does.
  mfem::VectorFunctionCoefficient warp(3, [](const mfem::Vector& x, mfem::Vector& y) {
    for (int d = 0; d < 3; ++d) y[d] = x[d] + 0.05 * std::sin(5 * x[(d + 1) % 3] + 3 * x[(d + 2) % 3]);
  });
  whole.Transform(warp);
  mfem::ParMesh mesh(MPI_COMM_WORLD, whole);
  ParallelProblem problem(mesh, kind.degree, kind.is_elastic);
  // The example's load is nearly an eigenvector, which flatters weak preconditioners.
  problem.B.Randomize(1 + mfem::Mpi::WorldRank());
  problem.B.SetSubVector(problem.fixed, 0.0);

  struct Side {
    std::string name;
    std::function<std::string()> solve;
    std::vector<double> times = {};
    std::string outcome = {};
  };
  std::vector<Side> sides;
  if (mfem::Mpi::WorldSize() == 1)
    sides.push_back({"Krylith", [&] { return solve_by_krylith(problem, kind.is_elastic); }});
  sides.push_back({"BoomerAMG", [&] { return solve_by_hypre(problem, kind.is_elastic); }});
  for (int round = 0; round < rounds; ++round) {
    for (Side& side : sides) {
      problem.X = 0.0;
      side.times.push_back(
          seconds([&] { side.outcome = side.solve(); }, [] { MPI_Barrier(MPI_COMM_WORLD); }));
      require_solved(problem);
    }
  }
  const auto unknowns = problem.space.GlobalTrueVSize();
  if (!mfem::Mpi::Root()) return;
  fmt::print("{}, {} unknowns\n", name, unknowns);
  for (const Side& side : sides) {
    fmt::print("  {:<24}{:>8.0f} ms{:>7.2f}  {}\n", side.name, median(side.times) * 1e3,
               median(side.times) / median(sides[0].times), side.outcome);
  }
}

}  // namespace
}  // namespace krylith::bench

int main(int argc, char** argv) try {
  mfem::Mpi::Init(argc, argv);
  mfem::Hypre::Init();
  const int cells = argc > 1 ? std::max(std::stoi(argv[1]), 8) : 64;
  const int rounds = argc > 2 ? std::max(std::stoi(argv[2]), 1) : 3;
  std::vector<std::string> names = {"poisson", "quadratic", "elasticity"};
  if (argc > 3) names.assign(argv + 3, argv + argc);
  for (const std::string& name : names) krylith::bench::compare(name, cells, rounds);
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
