#include "krylith/base/algebra/stencil_operator.hpp"

#include <map>

#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/kernels/algebra/grid.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {

using namespace kernels;

template <class T>
struct StencilOperator<T>::Data {
  StencilLayout<T> layout;
  Array<std::uint8_t> present;
};

template <class T>
StencilOperator<T>::StencilOperator(GridSize grid, const std::vector<StencilPoint<T>>& points,
                                    const BackendPtr& backend) {
  const auto [nx, ny, nz] = grid;
  if (nx < 1 || ny < 1 || nz < 1 || 1.0 * nx * ny * nz > max_index)
    fail("a grid cannot be {} x {} x {}: it needs from 1 to {} points", nx, ny, nz, max_index);
  // In this order, the columns of each row rise.
  std::map<std::array<Index, 3>, T> weights;
  for (const auto& [dx, dy, dz, weight] : points) {
    if (!is_finite(Native<T>(weight))) fail("the weight at ({}, {}, {}) is not finite", dx, dy, dz);
    if (-nx < dx && dx < nx && -ny < dy && dy < ny && -nz < dz && dz < nz) weights[{dz, dy, dx}] += weight;
  }
  if (weights.size() > StencilLayout<T>::max_diagonals)
    fail("a stencil has at most {} points, not {}", StencilLayout<T>::max_diagonals, weights.size());

  const Index n = nx * ny * nz;
  const int count = static_cast<int>(weights.size());
  const Array<std::uint8_t> present(divide_up(count, 8) * n, backend);
  StencilLayout<T> layout{n, n, count, present};
  MarkGridNeighbours mark{.size = {nx, ny, nz}, .count = count, .present = present};
  for (int d = 0; const auto& [step, weight] : weights) {
    std::reverse_copy(step.begin(), step.end(), mark.steps[d]);
    layout.diagonals[d++] = {{}, weight, step[2] + nx * (step[1] + ny * step[0])};
  }
  backend->run(n, mark);
  data_ = std::make_shared<Data>(Data{layout, present});
}

template <class T>
StencilOperator<T> StencilOperator<T>::laplacian(GridSize grid, const BackendPtr& backend) {
  std::vector<StencilPoint<T>> points;
  for (const Index step : {-1, 1}) {
    if (grid.nx > 1) points.push_back({step, 0, 0, -1});
    if (grid.ny > 1) points.push_back({0, step, 0, -1});
    if (grid.nz > 1) points.push_back({0, 0, step, -1});
  }
  points.push_back({0, 0, 0, static_cast<Real<T>>(points.size())});
  return {grid, points, backend};
}

template <class T>
LocalMatrix<T> StencilOperator<T>::to_matrix() const {
  const StencilEntries<T> entries{data_->layout};
  return LocalMatrix<T>(extract_csr(entries, rows(), cols(), Count{rows()} * entries.count, backend()));
}

template <class T>
Index StencilOperator<T>::rows() const {
  return data_->layout.rows;
}

template <class T>
BackendPtr StencilOperator<T>::backend() const {
  return data_->present.backend();
}

template <class T>
void StencilOperator<T>::multiply(const T* x, const Epilogue<T>& out) const {
  data_->present.backend()->run(rows(), Product<StencilLayout<T>>{data_->layout, x, out});
}

#define INSTANTIATE(T) template class StencilOperator<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
