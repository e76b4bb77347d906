// Solves a symmetric positive definite system by conjugate gradients, on the GPU if there is one.
//
//   krylith generate poisson 50 -o A.mtx
//   example_cg_on_a_file A.mtx
#include <iostream>
#include <krylith/krylith.hpp>

int main(int argc, char** argv) try {
  using namespace krylith;
  if (argc != 2) throw std::invalid_argument("usage: example_cg_on_a_file A.mtx");

  auto a = read_matrix<double>(argv[1]);
  LocalVector<double> b(a.rows(), 1.0), x(a.cols(), 0.0);

  a.move_to_accelerator();
  b.move_to_accelerator();
  x.move_to_accelerator();

  const Jacobi<double> jacobi(a);
  const Cg<double> cg(a, jacobi, {.relative_tolerance = 1e-10});
  const SolveResult result = cg.solve(b, x);

  std::cout << result << "\n|x| = " << x.norm() << '\n';
  return result.converged() ? 0 : 1;  // Failure to converge is a status; bad input throws.
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
