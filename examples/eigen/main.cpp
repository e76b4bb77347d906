// Convection and diffusion on the unit square, assembled by Eigen and solved in Eigen's own memory.
// The error must fall as the square of the spacing.
#include <iostream>
#include <krylith/adapters/eigen.hpp>
#include <krylith/krylith.hpp>
#include <numbers>

using namespace krylith;

namespace {

/// -u_xx - u_yy + wind u_x = f by central differences, for u = sin(pi x) y (1 - y).
template <int Order>
struct Problem {
  Eigen::SparseMatrix<double, Order> A;
  Eigen::VectorXd f, exact;

  Problem(int edge, double wind) : A(edge * edge, edge * edge), f(A.rows()), exact(A.rows()) {
    const double h = 1.0 / (edge + 1), pi = std::numbers::pi;
    std::vector<Eigen::Triplet<double>> entries;
    for (int row = 0; row < A.rows(); ++row) {
      const int i = row % edge, j = row / edge;
      entries.emplace_back(row, row, 4);
      if (i > 0) entries.emplace_back(row, row - 1, -1 - wind * h / 2);
      if (i + 1 < edge) entries.emplace_back(row, row + 1, -1 + wind * h / 2);
      if (j > 0) entries.emplace_back(row, row - edge, -1);
      if (j + 1 < edge) entries.emplace_back(row, row + edge, -1);
      const double x = (i + 1) * h, y = (j + 1) * h;
      exact[row] = std::sin(pi * x) * y * (1 - y);
      f[row] =
          h * h * (pi * pi * exact[row] + 2 * std::sin(pi * x) + wind * pi * std::cos(pi * x) * y * (1 - y));
    }
    A.setFromTriplets(entries.begin(), entries.end());
  }
};

template <int Order>
bool has_second_order(const char* name, double wind, bool in_place, const auto& to_krylith) {
  const auto error = [&](int edge) {
    const Problem<Order> problem(edge, wind);
    Eigen::VectorXd u = Eigen::VectorXd::Zero(problem.f.size());

    const LocalMatrix<double> A = to_krylith(problem.A);
    LocalVector<double> x = eigen_view(u);
    const SolveResult result = solve(A, eigen_view(problem.f), x);

    std::cout << "  " << result << '\n';
    const bool is_shared = A.arrays<Csr>().values.data() == problem.A.valuePtr();
    return result.converged() && is_shared == in_place ? (u - problem.exact).cwiseAbs().maxCoeff() : NAN;
  };
  const double order = std::log2(error(31) / error(63));
  std::cout << name << ": order of convergence " << order << '\n';
  return std::abs(order - 2) < 0.1;
}

bool refuses_a_false_claim_of_symmetry() try {
  const Problem<Eigen::ColMajor> problem(5, 10);
  static_cast<void>(eigen_view_symmetric(problem.A));
  return false;
} catch (const InvalidArgument&) {
  return true;
}

}  // namespace

int main() try {
  const bool all_right =
      has_second_order<Eigen::RowMajor>("by rows", 10, true, [](auto& A) { return eigen_view(A); }) &&
      has_second_order<Eigen::ColMajor>("symmetric", 0, true,
                                        [](auto& A) { return eigen_view_symmetric(A); }) &&
      has_second_order<Eigen::ColMajor>("by columns", 10, false, [](auto& A) { return eigen_copy(A); }) &&
      refuses_a_false_claim_of_symmetry();
  return all_right ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
