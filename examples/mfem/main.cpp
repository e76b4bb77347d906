// Krylith inside MFEM, as a solver and as a preconditioner. With elements of degree p, the error must fall as
// the spacing to the power p + 1.
#include <iostream>
#include <krylith/adapters/mfem.hpp>

#include "problem.hpp"

namespace {

struct Case {
  const char* name;
  int degree;
  bool is_elastic;
  mfem::Ordering::Type ordering;
  void (*solve)(Problem<>& problem, bool is_elastic);
};

void with_solver(Problem<>& problem, bool is_elastic) {
  krylith::MfemSolver solver;
  if (is_elastic) solver.SetElasticity(problem.space);
  solver.SetOperator(*problem.A);
  solver.Mult(problem.B, problem.X);
  std::cout << "  " << solver.result() << '\n';
}

void with_preconditioner(Problem<>& problem, bool is_elastic) {
  krylith::MfemPreconditioner amg;
  if (is_elastic) amg.SetElasticity(problem.space);
  mfem::CGSolver cg;
  cg.SetRelTol(1e-8);
  cg.SetMaxIter(30);
  cg.SetPreconditioner(amg);
  cg.SetOperator(*problem.A);
  cg.Mult(problem.B, problem.X);
  std::cout << "  MFEM's CG with multigrid: " << cg.GetNumIterations() << " iterations\n";
  if (!cg.GetConverged()) throw std::runtime_error("MFEM's CG did not converge");
}

double error(const Case& c, int cells) {
  mfem::Mesh mesh = mfem::Mesh::MakeCartesian3D(cells, cells, cells, mfem::Element::TETRAHEDRON);
  Problem<> problem(mesh, c.degree, c.is_elastic, c.ordering);
  c.solve(problem, c.is_elastic);
  return problem.error();
}

}  // namespace

int main() try {
  using mfem::Ordering;
  bool all_right = true;
  for (const Case& c :
       {Case{"Poisson, linear", 1, false, Ordering::byVDIM, with_solver},
        Case{"Poisson, quadratic", 2, false, Ordering::byVDIM, with_preconditioner},
        Case{"elasticity, linear", 1, true, Ordering::byVDIM, with_solver},
        Case{"elasticity, quadratic, by nodes", 2, true, Ordering::byNODES, with_solver},
        Case{"elasticity, linear, by nodes", 1, true, Ordering::byNODES, with_preconditioner}}) {
    const int cells = c.degree == 1 ? 10 : 4;
    const double coarse = error(c, cells), order = std::log2(coarse / error(c, 2 * cells));
    std::cout << c.name << ": order of convergence " << order << '\n';
    all_right &= std::abs(order - (c.degree + 1)) < 0.15;
  }
  return all_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
