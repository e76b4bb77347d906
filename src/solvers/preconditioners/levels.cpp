#include "krylith/solvers/preconditioners/levels.hpp"

#include <algorithm>
#include <utility>

#include "krylith/base/algebra/extract.hpp"
#include "krylith/base/algebra/graph.hpp"
#include "krylith/solvers/preconditioners/parts.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// Cuts wherever no short coupling crosses, as between the lines or planes of a grid. A chain that straddled
/// such a place would make the next line wait for the whole of the last.
std::vector<Chain> cut_chains(const CsrPattern& a) {
  constexpr Count short_coupling = 64, most_entries = 2048;
  std::vector<Chain> chains;
  for (Index i = a.rows - 1, end = a.rows, reach = i; i >= 0; --i) {
    const Count last = a.offsets[i + 1];
    Count e = a.offsets[i];
    while (e < last && a.columns[e] < i - short_coupling) ++e;
    reach = std::min({reach, i, e < last ? a.columns[e] : i});
    if (reach == i || a.offsets[end] - a.offsets[i] >= most_entries)
      chains.push_back({i, std::exchange(end, i)});
  }
  std::ranges::reverse(chains);
  return chains;
}

/// A chain follows those that it reads, and those that read it in the backward substitution.
Levels level_chains(const CsrPattern& a) {
  const std::vector<Chain> chains = cut_chains(a);
  std::vector<Index> least(a.rows), levels;  // Once a row has its level, `least` is one more.
  Index count = 0;
  for (const auto [first, end] : chains) {
    const Count begin = a.offsets[first], last = a.offsets[end];
    Index level = *std::max_element(&least[first], &least[end - 1] + 1);
    for (Count e = begin; e < last; ++e) level = std::max(level, least[std::min(a.columns[e], first)]);
    std::fill(&least[first], &least[end - 1] + 1, level + 1);
    for (Count e = begin; e < last; ++e) {
      Index& later = least[std::max(a.columns[e], first)];
      later = std::max(later, level + 1);
    }
    levels.push_back(level), count = std::max(count, level + 1);
  }
  const Colouring sorted = sort_by_colour(std::move(levels), count);
  std::vector<Chain> by_level(chains.size());
  std::transform(sorted.order.data(), sorted.order.data() + sorted.order.size(), by_level.begin(),
                 [&](Index chain) { return chains[chain]; });
  return {sorted.starts, std::move(by_level)};
}

Colouring level_rows(const Pattern& a) {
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

}  // namespace

template <class T>
ByLevels<T>::ByLevels(const LocalMatrix<T>& a, RowOrder row_order) : matrix(a.checked_csr()) {
  if (row_order == RowOrder::given && a.backend()->is_host()) {
    order = progression(a.rows(), a.backend()), levels = level_chains(matrix.view());
    return;
  }
  const Colouring colouring = row_order == RowOrder::given ? level_rows(matrix) : colour(a);
  order = colouring.order, levels = {colouring.starts};
  matrix = permute(a, order).checked_csr();
}

Levels Levels::reversed(Index rows) const {
  Levels result{{starts.rbegin(), starts.rend()}};
  for (Index& start : result.starts) start = starts.back() - start;
  std::vector<Chain> mirrored = chains.to_vector();
  std::ranges::reverse(mirrored);
  for (Chain& chain : mirrored) chain = {rows - chain.end, rows - chain.first};
  if (!mirrored.empty()) result.chains = std::move(mirrored);
  return result;
}

std::vector<Stretch> Levels::stretches(const Pattern& rows) const {
  const auto entries = static_cast<float>(rows.entries()) / static_cast<float>(std::max(starts.back(), 1));
  // The host shares out no fewer than four tasks.
  const double wide = rows.backend()->is_host() ? 4.0 * Stretch{.mean_entries = entries}.task_size()
                                                : 400'000 / (entries + 1.0);
  std::vector<Stretch> stretches;
  bool is_open = false;
  for (std::size_t level = 0; level + 1 < starts.size(); ++level) {
    const bool is_narrow = starts[level + 1] - starts[level] < wide;
    if (!is_open || !is_narrow) stretches.push_back({starts[level], 0, 0, entries, chains});
    stretches.back().end = starts[level + 1], ++stretches.back().levels;
    is_open = is_narrow;
  }
  return stretches;
}

#define INSTANTIATE(T) template struct ByLevels<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
