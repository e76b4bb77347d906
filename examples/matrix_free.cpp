// Solves -u'' = 2 on (0, 1), with u = 0 at both ends, without forming the matrix.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <krylith/krylith.hpp>

int main() {
  using namespace krylith;
  constexpr Index n = 199;
  constexpr double h = 1.0 / (n + 1);

  // The vectors are on the host here. With {.backend = accelerator()}, data() would be a device address.
  const FunctionOperator<double> laplacian(n, n, [](const LocalVector<double>& x, LocalVector<double>& y) {
    const double* u = x.data();
    double* f = y.data();
    for (Index i = 0; i < n; ++i) {
      const double left = i > 0 ? u[i - 1] : 0, right = i < n - 1 ? u[i + 1] : 0;
      f[i] = (2 * u[i] - left - right) / (h * h);
    }
  });

  LocalVector<double> f(n, 2.0), u;
  const SolveResult result = Cg<double>(laplacian).solve(f, u);

  // Central differences are exact for the solution, t (1 - t).
  double error = 0;
  for (Index i = 0; i < n; ++i) {
    const double t = (i + 1) * h;
    error = std::max(error, std::abs(u.data()[i] - t * (1 - t)));
  }
  std::cout << result << "\nlargest error " << error << '\n';
  return result.converged() && error < 1e-7 ? 0 : 1;
}
