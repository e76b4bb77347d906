// Registers a backend of our own, and runs the library's solvers on it. Their answers must be right.
#include <iostream>
#include <krylith/krylith.hpp>

#include "queue_backend.hpp"

using namespace krylith;

namespace {

LocalMatrix<double> laplacian(Index edge) {
  const Index n = edge * edge;
  std::vector<Index> rows, columns;
  std::vector<double> values;
  const auto add = [&](Index i, Index j, double value) {
    rows.push_back(i), columns.push_back(j), values.push_back(value);
  };
  for (Index i = 0; i < n; ++i) {
    add(i, i, 4);
    if (i % edge > 0) add(i, i - 1, -1), add(i - 1, i, -1);
    if (i >= edge) add(i, i - edge, -1), add(i - edge, i, -1);
  }
  return LocalMatrix(Coo<double>{n, n, rows, columns, values});
}

}  // namespace

int main() try {
  register_backend("queue", [](const BackendOptions& options) {
    if (options.device != 0) throw BackendError("there is only one queue");
    return std::make_shared<QueueBackend>();
  });
  set_backend("queue");
  std::cout << backend_info() << '\n';
  const auto backend = std::dynamic_pointer_cast<QueueBackend>(accelerator());

  auto A = laplacian(40);
  A.move_to_accelerator();
  LocalVector<double> exact(A.rows(), 1.0, backend), b;
  A.apply(exact, b);

  bool all_right = true;
  for (const char* json : {"{}", R"({"solver": "cg", "preconditioner": "amg"})",
                           R"({"solver": "gmres", "preconditioner": "ilu"})",
                           R"({"solver": "bicgstab", "preconditioner": "jacobi"})"}) {
    const Count before = backend->launches();
    LocalVector<double> x;
    const SolveResult result = solve(A, b, x, parse_options(json));
    const Count launches = backend->launches() - before;
    std::cout << result << ", " << launches << " launches\n";
    x -= exact;
    all_right &= result.converged() && x.norm() < 1e-6 * exact.norm() && launches > result.iterations;
  }
  return all_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
