#include "krylith/base/algebra/ordering.hpp"

#include "../support/models.hpp"
#include "reference.hpp"

namespace krylith::testing {
namespace {

std::vector<Triplets> sample_graphs() {
  Random random;
  return {{0, 0},
          {5, 5},
          chain(3000),
          laplacian({31, 20}),
          random.stencil({6, 7, 5}, 27, Coefficients::general),
          filtered(laplacian({20, 20}), [](auto e) { return e.row == e.col || e.row % 7 != 0; }),
          random.sparse(2500, 2500, 5),
          random.mesh(300, 3),
          random.by_rows(70, 70, [](Index) { return 70; }),
          random.by_rows(900, 900, [](Index i) { return i == 5 ? 900 : 1; })};
}

bool is_permutation_of_rows(std::vector<Index> order, Index rows) {
  std::ranges::sort(order);
  return std::ssize(order) == rows && std::ranges::adjacent_find(order) == order.end() &&
         (rows == 0 || (order.front() == 0 && order.back() == rows - 1));
}

}  // namespace

TEST_CASE("No two rows of a colour are coupled, in either direction", "[algebra]") {
  for (const Triplets& a : sample_graphs()) {
    CAPTURE(a.rows);
    const Colouring colouring = colour(matrix_of<double>(a));
    const std::vector<Index> order = colouring.order.to_vector();
    REQUIRE(is_permutation_of_rows(order, a.rows));
    REQUIRE((colouring.starts.front() == 0 && colouring.starts.back() == a.rows));
    std::vector<Index> colours(a.rows);
    for (Index c = 0; c < colouring.colours(); ++c) {
      const auto first = order.begin() + colouring.starts[c], last = order.begin() + colouring.starts[c + 1];
      CHECK((first < last && std::is_sorted(first, last)));
      std::for_each(first, last, [&](Index i) { colours[i] = c; });
    }
    CHECK(std::ranges::none_of(a.entries,
                               [&](auto e) { return e.row != e.col && colours[e.row] == colours[e.col]; }));
    CHECK(colour(matrix_of<ComplexFloat>(a, Format::coo)).order.to_vector() == order);
  }
}

TEST_CASE("Grids get the fewest colours that there can be", "[algebra]") {
  Random random;
  const auto colours = [](const Triplets& a) { return colour(matrix_of<float>(a)).colours(); };
  CHECK(colours(chain(100)) == 2);
  CHECK(colours(laplacian({30, 17})) == 2);
  CHECK(colours(random.stencil({8, 6, 7}, 7, Coefficients::general)) == 2);
  CHECK(colours(random.stencil({12, 9}, 27, Coefficients::general)) == 4);
  CHECK(colours(random.stencil({8, 6, 7}, 27, Coefficients::general)) == 8);
  CHECK(colours(coupled(laplacian({14, 9}), 3)) == 6);
}

TEST_CASE("An independent set has no coupling inside it, and no room for another row", "[algebra]") {
  for (const Triplets& a : sample_graphs()) {
    CAPTURE(a.rows);
    const std::vector<Index> set = maximal_independent_set(matrix_of<double>(a)).to_vector();
    CHECK(std::ranges::adjacent_find(set, std::greater_equal()) == set.end());
    std::vector<int> inside(a.rows);
    for (const Index i : set) inside.at(i) = 1;
    std::vector<int> covered = inside;
    int couplings = 0;
    for (const auto& [i, j, value] : a.entries) {
      couplings += i != j && inside[i] && inside[j];
      covered[i] |= inside[j], covered[j] |= inside[i];
    }
    CHECK(couplings == 0);
    CHECK(std::ranges::count(covered, 1) == a.rows);
  }
  CHECK(maximal_independent_set(matrix_of<float>(laplacian({20, 20}))).size() == 200);
  CHECK(error_of([] { static_cast<void>(colour(LocalMatrix<float>(2, 3))); }).ends_with("a square one"));
}

TEST_CASE("Reverse Cuthill-McKee is a permutation, and the host's on every backend", "[algebra]") {
  for (const Triplets& a : sample_graphs()) {
    CAPTURE(a.rows);
    const std::vector<Index> order = reverse_cuthill_mckee(matrix_of<double>(a)).to_vector();
    CHECK(is_permutation_of_rows(order, a.rows));
    CHECK(order == reverse_cuthill_mckee(matrix_of<float>(a, host_backend())).to_vector());
  }
}

TEST_CASE("Reverse Cuthill-McKee finds the band of shuffled grids, each component by itself", "[algebra]") {
  Random random;
  const auto bandwidth = [&](const Triplets& grid) {
    const std::vector<Index> shuffle = shuffled(grid.rows, random);
    const Triplets a = picked(grid, shuffle, shuffle);
    const std::vector<Index> order = reverse_cuthill_mckee(matrix_of<double>(a)).to_vector();
    Index widest = 0;
    for (const Entry& entry : picked(a, order, order).entries)
      widest = std::max(widest, entry.row - entry.col);
    return widest;
  };
  CHECK(bandwidth(chain(500)) == 1);
  CHECK(bandwidth(laplacian({60, 12})) <= 13);
  CHECK(bandwidth(side_by_side(side_by_side(laplacian({9, 40}), {30, 30}), laplacian({25, 9}))) <= 10);

  // The search starts from 4, the far end, and takes the leaf 2 before 0, which has more neighbours.
  const Triplets tree{6, 6, {{0, 1, 1}, {0, 5, 1}, {1, 2, 1}, {1, 3, 1}, {3, 4, 1}}};
  CHECK(reverse_cuthill_mckee(matrix_of<double>(tree)).to_vector() == std::vector{5, 0, 2, 1, 3, 4});
}

}  // namespace krylith::testing
