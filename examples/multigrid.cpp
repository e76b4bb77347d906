// Solves a positive definite system with CG and algebraic multigrid, and again after its values change.
#include <iostream>
#include <krylith/krylith.hpp>

int main(int argc, char** argv) try {
  using namespace krylith;
  if (argc != 2) {
    std::cerr << "usage: " << argv[0] << " A.mtx\n";
    return 2;
  }
  auto a = read_matrix<double>(argv[1]);
  a.move_to_accelerator();
  const LocalVector<double> b(a.rows(), 1.0, a.backend());
  LocalVector<double> x;

  Amg amg(a, {.coarsening = Coarsening::smoothed_aggregation});
  const Cg cg(a, amg);
  const SolveResult first = cg.solve(b, x);
  std::cout << amg.summary() << '\n' << first << '\n';

  // New values on the same pattern, as in a time step. Updates after the first keep the prolongators.
  a.scale(2);
  amg.update(a);
  const SolveResult second = cg.solve(b, x);
  std::cout << second << '\n';
  return first.converged() && second.converged() ? 0 : 1;
} catch (const krylith::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
