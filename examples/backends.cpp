// Solves one system on every backend of this machine. Only the call of set_backend differs.
//
//   krylith generate poisson 50 -o A.mtx
//   example_backends A.mtx
#include <iostream>
#include <krylith/krylith.hpp>

int main(int argc, char** argv) try {
  using namespace krylith;
  if (argc != 2) throw std::invalid_argument("usage: example_backends A.mtx");

  auto a = read_matrix<double>(argv[1]);
  LocalVector<double> b(a.rows(), 1.0);

  for (const BackendInfo& backend : available_backends()) {
    set_backend(backend.name, {.device = backend.device});  // Or by hand: "host", "gpu", "gpu:1"
    a.move_to_accelerator();
    b.move_to_accelerator();

    LocalVector<double> x;
    const SolveResult result = solve(a, b, x);  // The library picks the method.
    std::cout << backend_info() << "\n  " << result << '\n';
    if (!result.converged()) return 1;

    x.move_to_host();  // Only there can ordinary code read data().
    if (x.rows() > 0) std::cout << "  x[0] = " << x.data()[0] << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
