#include "krylith/solvers/preconditioners/levels.hpp"

#include <algorithm>

#include "krylith/base/algebra/extract.hpp"
#include "krylith/base/algebra/graph.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// A chain ends when it is long enough, or at a row that does not need it and could go to another level.
void level_chains(const CsrPattern& graph, Index* levels, Index* heads) {
  constexpr Count most_entries = 1536;
  Index head = 0, level = 0;
  for (Index i = 0; i < graph.rows; ++i) {
    Index needed = 0;
    Count e = graph.offsets[i];
    const Count end = graph.offsets[i + 1], entries = e - graph.offsets[head];
    for (; e < end && graph.columns[e] < head; ++e) needed = std::max(needed, levels[graph.columns[e]] + 1);
    const bool is_linked = e < end && graph.columns[e] < i;
    if (entries >= most_entries || (!is_linked && needed != level)) {
      std::fill(levels + head, levels + i, level);
      head = i, level = is_linked ? level + 1 : 0;
    }
    heads[i] = head, level = std::max(level, needed);
  }
  std::fill(levels + head, levels + graph.rows, level);
}

Levels find_levels(const Pattern& a) {
  const BackendPtr& backend = a.backend();
  const Array<Index> levels(a.rows, backend),
      heads = backend->is_host() ? Array<Index>(a.rows, backend) : Array<Index>();
  const auto level = [&](const Pattern& graph) {
    if (backend->is_host()) {
      level_chains(graph.view(), levels.data(), heads.data());
    } else if (graph.rows > 0) {
      const Stretch all{0, graph.rows, 1, static_cast<float>(graph.mean_row_length() / 2)};
      backend->run(1, InTurn<Levelling>{{graph.view(), levels}, all});
    }
    return reduce(backend, graph.rows, CheckLevels{graph.view(), levels, heads});
  };
  CheckLevels::Sum found = level(a);
  if (found.faults > 0) found = level(symmetrized(a));
  Levels result{sort_by_colour(levels, found.levels)};
  if (backend->is_host()) {
    std::vector<std::uint8_t> continues(a.rows + Count{1});
    std::transform(result.order.data(), result.order.data() + a.rows, continues.begin(),
                   [head = heads.data()](Index i) { return head[i] != i; });
    result.continues = std::move(continues);
  }
  return result;
}

}  // namespace

template <class T>
ByLevels<T>::ByLevels(const LocalMatrix<T>& a, RowOrder order)
    : levels(order == RowOrder::multicolor ? Levels{colour(a)} : find_levels(a.checked_csr())),
      matrix(permute(a, levels.order).checked_csr()) {}

Levels Levels::reversed() const {
  Levels result{{{}, {starts.rbegin(), starts.rend()}}};
  for (Index& start : result.starts) start = starts.back() - start;
  std::vector<std::uint8_t> flags = continues.to_vector();
  std::ranges::reverse(flags);
  if (!flags.empty()) result.continues = std::move(flags);
  return result;
}

std::vector<Stretch> Levels::stretches(const Pattern& rows) const {
  const auto length = static_cast<float>(rows.mean_row_length());
  const double wide = (rows.backend()->is_host() ? 4096 : 400'000) / (length + 1.0);
  std::vector<Stretch> stretches;
  bool is_open = false;
  for (std::size_t level = 0; level + 1 < starts.size(); ++level) {
    const bool is_narrow = starts[level + 1] - starts[level] < wide;
    if (!is_open || !is_narrow) stretches.push_back({starts[level], 0, 0, length, continues});
    stretches.back().end = starts[level + 1], ++stretches.back().levels;
    is_open = is_narrow;
  }
  return stretches;
}

#define INSTANTIATE(T) template struct ByLevels<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
