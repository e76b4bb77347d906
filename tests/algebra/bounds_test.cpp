#include "krylith/base/algebra/bounds.hpp"

#include "reference.hpp"

namespace krylith::testing {

SCALAR_TEST_CASE("Gershgorin's bounds and the norms are those of the entries", "[algebra]") {
  Random random(is_complex<TestType>);
  const Triplets uneven =
      random.by_rows(9000, 9000, [&](Index i) { return i == 40 ? 9000 : random.below(3); });
  for (const Triplets& a : {random.sparse(50, 50, 30), scaled(laplacian({6, 5}, -1), -1), uneven}) {
    std::vector<double> centres(a.rows), radii(a.rows), row_sums(a.rows), column_sums(a.rows);
    double lowest = infinity, highest = -infinity, largest = 0;
    for (const auto& [i, j, value] : a.entries) {
      (i == j ? centres : radii)[i] += i == j ? value.real() : std::abs(value);
      row_sums[i] += std::abs(value), column_sums[j] += std::abs(value);
      largest = std::max(largest, std::abs(value));
    }
    for (Index i = 0; i < a.rows; ++i)
      lowest = std::min(lowest, centres[i] - radii[i]), highest = std::max(highest, centres[i] + radii[i]);
    const auto near = [](double actual, double expected) {
      return std::abs(actual - expected) <= 200 * epsilon<TestType> * std::abs(expected);
    };
    const auto m = matrix_of<TestType>(a, Format::hyb);
    CHECK(near(gershgorin_bounds(m).lowest, lowest));
    CHECK(near(gershgorin_bounds(m).highest, highest));
    CHECK(near(infinity_norm(m), std::ranges::max(row_sums)));
    CHECK(near(one_norm(m), std::ranges::max(column_sums)));
    CHECK(near(max_norm(m), largest));
  }
  const auto poisoned = matrix_of<TestType>({2, 2, {{0, 1, not_a_number}, {1, 1, 5}}});
  CHECK((std::isnan(gershgorin_bounds(poisoned).lowest) && std::isnan(one_norm(poisoned))));
  CHECK(gershgorin_bounds(LocalMatrix<TestType>(0, 0, tested())).highest == 0);
}

}  // namespace krylith::testing
