// What the analysis finds in a matrix.
#include "../support/models.hpp"
#include "../support/support.hpp"

namespace krylith::testing {
namespace {

template <class T = double>
Analysis analysis_of(const Triplets& a) {
  return matrix_of<T>(a).analysis();
}

Triplets with_one_entry_times(Triplets a, double factor) {
  std::ranges::find_if(a.entries, [](const Entry& e) { return e.row > 20 && e.row != e.col; })->value *=
      factor;
  return a;
}

}  // namespace

SCALAR_TEST_CASE("The analysis tells the four degrees of symmetry apart", "[automatic]") {
  const auto symmetry = [](const Triplets& a) { return analysis_of<TestType>(a).symmetry; };
  const Triplets a = Random(is_complex<TestType>).stencil({9, 8}, 5, Coefficients::hermitian);
  CHECK(symmetry(a) == Symmetry::exact);
  CHECK(symmetry(with_one_entry_times(a, 1 + 4 * epsilon<TestType>)) == Symmetry::rounding);
  CHECK(symmetry(with_dirichlet_rows(a, 9)) == Symmetry::dirichlet);
  CHECK(symmetry(with_one_entry_times(a, 1.01)) == Symmetry::none);
  CHECK(symmetry(with_one_entry_times(with_dirichlet_rows(a, 9), 1.01)) == Symmetry::none);
  CHECK(symmetry({4, 4, {{0, 1, 1}, {1, 0, -1}, {2, 3, 1}, {3, 2, -1}}}) == Symmetry::none);
}

TEST_CASE("Huge rows do not hide an asymmetry among small ones", "[automatic]") {
  const Triplets a = laplacian({9, 8});
  CHECK(analysis_of(side_by_side(scaled(a, 1e40), with_one_entry_times(a, 1.001))).symmetry ==
        Symmetry::none);
}

TEST_CASE("The analysis counts the kinds of rows", "[automatic]") {
  const Analysis a = analysis_of({7,
                                  7,
                                  {{0, 0, 4},
                                   {0, 1, -1},  // strongly dominant
                                   {1, 1, -2},
                                   {1, 0, 2},  // negative, and sums to zero
                                   {2, 2, 1},
                                   {2, 3, 3},    // not dominant
                                   {3, 2, 0.5},  // no diagonal
                                   {4, 4, 1e30},
                                   {4, 0, -1},  // penalty
                                   {5, 5, 1},   // Dirichlet
                                   {6, 6, 0}}});
  CHECK(std::tuple(a.positive_diagonals, a.negative_diagonals, a.zero_diagonals) == std::tuple(2, 1, 1));
  CHECK(std::tuple(a.fixed_rows, a.penalty_rows, a.empty_rows, a.zero_sum_rows) == std::tuple(2, 1, 1, 2));
  CHECK(std::tuple(a.dominant_rows, a.strongly_dominant_rows) == std::tuple(4, 3));
  CHECK(std::tuple(a.smallest_row, a.largest_row, a.longest_row) == std::tuple(0.5, 1e30, 2));
  CHECK(!a.diagonal_has_one_sign());
  CHECK(analysis_of({2, 2, {{0, 0, 1}, {1, 1, not_a_number}}}).not_finite_rows == 1);
}

TEST_CASE("The analysis finds null spaces, zero blocks, nodes and a grid's diameter", "[automatic]") {
  const Triplets plain = diffusion({30, 20});
  CHECK(analysis_of(diffusion({30, 20}, Boundary::neumann)).has_constant_null_space());
  CHECK(!analysis_of(plain).has_constant_null_space());
  CHECK(analysis_of(constrained(plain)).has_zero_block);
  CHECK(!analysis_of(rotated(plain, 7)).has_zero_block);
  CHECK(analysis_of(coupled(plain, 3)).block_size == 3);
  CHECK(analysis_of(plain).block_size == 1);
  CHECK(std::abs(analysis_of(plain).diameter - 20) < 0.1);
  CHECK(analysis_of(plain).pattern_hash == analysis_of(scaled(plain, 3)).pattern_hash);
  CHECK(analysis_of(plain).pattern_hash != analysis_of(diffusion({20, 30})).pattern_hash);
}

SCALAR_TEST_CASE("Long rows are analysed in pieces, with the same result", "[automatic]") {
  constexpr Index n = 1500;
  Triplets arrow{n, n};
  for (const Index hub : {3, 700}) {
    for (Index j = 0; j < n; ++j)
      arrow.entries.insert(arrow.entries.end(), {{hub, j, -1}, {j, hub, -1}, {j, j, 1}, {hub, hub, 1}});
  }
  const Analysis a = analysis_of<TestType>(arrow);
  CHECK((a.symmetry == Symmetry::exact && a.has_constant_null_space() && a.dominant_rows == n));
  CHECK(a.largest_row == n);
  arrow.entries.push_back({700, 350, 50});
  CHECK(analysis_of<TestType>(arrow).symmetry == Symmetry::none);
  CHECK(analysis_of<TestType>(arrow).zero_sum_rows == n - 1);
}

}  // namespace krylith::testing
