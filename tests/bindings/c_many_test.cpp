#include <numbers>
#include <numeric>

#include "c_api.hpp"

namespace krylith::testing {
namespace {

krylith_array block(const std::vector<double>& values, Count columns) {
  return krylith_columns(krylith_doubles(values.data(), std::ssize(values) / columns), columns);
}

}  // namespace

TEST_CASE("C solves a batch, and reports the system that fails", "[c-api]") {
  CallersSystem<double, Count> s(1, 5);
  std::vector<double> values, b, x(3 * s.b.size());
  for (const double factor : {1.0, not_a_number, 4.0}) {
    for (const double value : s.values) values.push_back(factor * value);
    b.insert(b.end(), s.b.begin(), s.b.end());
  }
  krylith_system_result results[3];
  const auto solve = [&](krylith_array right) {
    return krylith_solve_batch(described(s.offsets), described(s.columns), block(values, 3), 1, nullptr, 1,
                               right, block(x, 3), results);
  };
  fails(solve(described(s.b)), "b is 25 x 1");
  fails(solve(block(b, 3)), "2 of 3", KRYLITH_NOT_CONVERGED);
  CHECK(results[0].outcome == KRYLITH_CONVERGED);
  CHECK(results[1].outcome == KRYLITH_NOT_FINITE);
  s.x.assign(x.end() - s.n, x.end());
  CHECK(s.is_solved(0.25));
}

TEST_CASE("C finds eigenpairs and the ends of a spectrum", "[c-api]") {
  CallersSystem<double> s;
  const double reach = 4 * std::cos(std::numbers::pi / 13), lowest = 4.125 - reach, highest = 4.125 + reach;
  std::vector<double> values(1), twos(s.n, 2);
  std::vector<Index> diagonal(s.n);
  std::iota(diagonal.begin(), diagonal.end(), 0);
  Owned<krylith_matrix> a, mass;
  succeeds(s.make(&a.handle));
  succeeds(krylith_matrix_from_coo(s.n, s.n, described(diagonal), described(diagonal), described(twos), 0,
                                   &mass.handle));
  succeeds(krylith_matrix_move_to_accelerator(a));
  succeeds(krylith_matrix_move_to_accelerator(mass));

  fails(krylith_eigenpairs(a, nullptr, nullptr, 0, described(twos), described(s.x)), "must be 144 x 144");
  succeeds(krylith_eigenpairs(a, nullptr, nullptr, 0, described(values), described(s.x)));
  CHECK(std::abs(values[0] - lowest) < 1e-9);
  succeeds(krylith_matrix_apply(a, described(s.x), described(s.b)));
  CHECK(std::abs(s.x[5 * 12 + 6]) > 0.15);  // The middle of a unit sine mode
  CHECK(distance(s.b, s.x, lowest) < 1e-6);
  succeeds(krylith_eigenpairs(a, mass, nullptr, 1, described(values), described(s.x)));
  CHECK(std::abs(values[0] - highest / 2) < 1e-9);

  double smallest = 0, largest = 0;
  succeeds(krylith_estimate_spectrum(a, nullptr, &smallest, &largest));
  CHECK(std::abs(smallest / lowest - 1) < 0.02);
  CHECK(std::abs(largest / highest - 1) < 0.02);
}

}  // namespace krylith::testing
