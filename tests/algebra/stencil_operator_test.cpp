#include "krylith/base/algebra/stencil_operator.hpp"

#include "../support/models.hpp"
#include "reference.hpp"

namespace krylith::testing {

SCALAR_TEST_CASE("A stencil multiplies as its matrix does, also on grids thinner than itself", "[algebra]") {
  using T = TestType;
  Random random(is_complex<T>);
  for (const auto& [nx, ny, nz] : {GridSize{70, 9}, {11, 7, 6}, {2, 2, 40}, {1, 1, 1}}) {
    CAPTURE(nx, ny, nz);
    std::vector<StencilPoint<T>> points;
    Triplets a{nx * ny * nz, nx * ny * nz};
    for (int p = 0; p < 32; ++p) {
      const Index dx = random.below(5) - 2, dy = random.below(3) - 1, dz = random.below(3) - 1;
      points.push_back({dx, dy, dz, scalar<T>(random.number())});
      for (Index i = 0; i < a.rows; ++i) {
        const Index x = i % nx + dx, y = i / nx % ny + dy, z = i / nx / ny + dz;
        if (x >= 0 && x < nx && y >= 0 && y < ny && z >= 0 && z < nz)
          a.entries.push_back({i, x + nx * (y + ny * z), Number(points.back().weight)});
      }
    }
    const StencilOperator<T> stencil({nx, ny, nz}, points, tested());
    const Numbers x = random.numbers(a.cols * 2);
    CHECK(mismatch(numbers_of(stencil * vector_of<T>(x, 2)), multiply(a, x, 2), epsilon<T>).empty());
    check_sparse(stencil.to_matrix(), a);
  }
}

TEST_CASE("CG solves with the Laplacian's stencil", "[algebra]") {
  for (const Grid grid : {Grid{30, 20}, Grid{9, 8, 7}}) {
    const auto stencil = StencilOperator<double>::laplacian({grid.x, grid.y, grid.z}, tested());
    const Numbers b = Random().numbers(stencil.rows());
    LocalVector<double> x;
    const SolveResult result = Cg(stencil).solve(vector_of<double>(b), x);
    check_solved(result, diffusion(grid), b, x);
  }
}

TEST_CASE("Impossible grids and stencils are refused", "[algebra]") {
  std::vector<StencilPoint<float>> line(33);
  for (int d = 0; d < 33; ++d) line[d] = {d, 0, 0, 1};
  CHECK(error_of([&] { StencilOperator<float>({99}, line); }).ends_with("not 33"));
  CHECK(error_of([] { StencilOperator<float>::laplacian({4, 0}); }).starts_with("a grid cannot be 4 x 0"));
  CHECK(error_of([] { StencilOperator<float>::laplacian({2000, 2000, 2000}); }).starts_with("a grid cannot"));
}

}  // namespace krylith::testing
