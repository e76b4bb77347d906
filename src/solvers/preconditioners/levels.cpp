#include "krylith/solvers/preconditioners/levels.hpp"

#include "krylith/base/algebra/extract.hpp"
#include "krylith/base/algebra/graph.hpp"

namespace krylith {

using namespace kernels;

Colouring find_levels(const Pattern& a) {
  const BackendPtr& backend = a.backend();
  const Array<Index> levels(a.rows, backend);
  const auto level = [&](const Pattern& graph) {
    const Stretch all{0, graph.rows, 1, static_cast<float>(graph.mean_row_length() / 2)};
    if (graph.rows > 0) backend->run(1, InTurn<Levelling>{{graph.view(), levels}, all});
    return reduce(backend, graph.rows, CheckLevels{graph.view(), levels});
  };
  CheckLevels::Sum found = level(a);
  if (found.faults > 0) found = level(symmetrized(a));
  return sort_by_colour(levels, found.levels);
}

template <class T>
ByLevels<T>::ByLevels(const LocalMatrix<T>& a, RowOrder order)
    : levels(order == RowOrder::multicolor ? colour(a) : find_levels(a.checked_csr())),
      matrix(permute(a, levels.order).checked_csr()) {}

std::vector<Stretch> plan_stretches(const std::vector<Index>& starts, const Pattern& triangle) {
  const auto length = static_cast<float>(triangle.mean_row_length());
  const double wide = (triangle.backend()->is_host() ? 4096 : 400'000) / (length + 1.0);
  std::vector<Stretch> stretches;
  bool is_open = false;
  for (std::size_t level = 0; level + 1 < starts.size(); ++level) {
    const bool is_narrow = starts[level + 1] - starts[level] < wide;
    if (!is_open || !is_narrow) stretches.push_back({starts[level], 0, 0, length});
    stretches.back().end = starts[level + 1], ++stretches.back().levels;
    is_open = is_narrow;
  }
  return stretches;
}

#define INSTANTIATE(T) template struct ByLevels<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
