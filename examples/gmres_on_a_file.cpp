// Solves a nonsymmetric system by restarted GMRES, watches the residual fall, and writes the answer.
//
//   krylith generate convection 50 -o A.mtx --rhs b.mtx
//   example_gmres_on_a_file A.mtx b.mtx x.mtx
#include <iostream>
#include <krylith/krylith.hpp>

int main(int argc, char** argv) try {
  using namespace krylith;
  if (argc != 4) throw std::invalid_argument("usage: example_gmres_on_a_file A.mtx b.mtx x.mtx");

  auto a = read_matrix<double>(argv[1]);
  auto b = read_vector<double>(argv[2]);
  a.move_to_accelerator();
  b.move_to_accelerator();

  const auto monitor = [](int iteration, double residual) {
    std::cout << "iteration " << iteration << ": " << residual << '\n';
    return true;  // False would cancel the solve.
  };
  const Jacobi<double> jacobi(a);
  const Gmres<double> gmres(a, jacobi, {.restart = 50, .monitor = monitor, .monitor_interval = 25});

  LocalVector<double> x;  // An empty x is made on the matrix's backend, and starts from zero.
  const SolveResult result = gmres.solve(b, x);
  std::cout << result << '\n';
  if (!result.converged()) return 1;
  write_vector(argv[3], x);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
