// Solves the stiff chemistry of 10,000 cells in one launch, and compares the answer with a batched dense
// LU's.
#include <iostream>
#include <krylith/krylith.hpp>

#include "kinetics.hpp"

int main() try {
  using namespace krylith;
  auto [a, b] = kinetics::implicit_step(10'000);
  a.values = a.values.on(accelerator());  // The pattern may stay on the host.
  b.move_to_accelerator();

  LocalVector<double> x;
  const BatchResult result = solve(a, b, x, {.relative_tolerance = 1e-10});
  std::cout << a.count << " systems of " << a.rows << " unknowns and " << a.columns.size() << " entries\n"
            << result << '\n';

  Batch<double> dense = kinetics::dense_copy(a);
  dense.values = dense.values.on(accelerator());
  const LocalVector<double> direct = BatchedLu<double>(dense).solve(b);
  const double difference = LocalVector<double>(x - direct).norm() / direct.norm();
  std::cout << "relative difference from dense LU: " << difference << '\n';
  return result.converged() && difference < 1e-4 ? 0 : 1;  // The stiffest cells lose half of their digits.
} catch (const krylith::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
