// Reads a matrix, solves for a known answer, and checks it.
#include <iostream>
#include <krylith/krylith.hpp>

int main(int argc, char** argv) try {
  using namespace krylith;
  auto A = read_matrix<double>(argc > 1 ? argv[1] : "-");
  A.move_to_accelerator();
  LocalVector<double> exact(A.cols(), 1.0, A.backend()), b, x;
  A.apply(exact, b);

  const SolveResult result = solve(A, b, x);
  x -= exact;
  const double error = x.norm() / exact.norm();
  std::cout << result << "\nrelative error " << error << '\n';
  return result.converged() && error < 1e-5 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
