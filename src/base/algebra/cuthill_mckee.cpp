// Reverse Cuthill-McKee. All components are searched at once, so that many small ones cost no more launches.
#include "krylith/kernels/algebra/cuthill_mckee.hpp"

#include "krylith/base/algebra/graph.hpp"
#include "krylith/base/operands.hpp"
#include "krylith/base/storage/blocks.hpp"

namespace krylith {

using namespace kernels;

namespace {

struct Components {
  Array<Index> labels;  ///< For each node, the lowest of its component; empty if there is only one
  Array<Index> lowest;
};

Components find_components(const Pattern& graph) {
  const BackendPtr& backend = graph.backend();
  const Array<Index> labels(graph.rows, backend), has_lower = zeros<Index>(graph.rows, backend);
  backend->run(graph.rows, CountUp{labels});
  while (reduce(backend, graph.rows, HookComponents{graph.view(), labels}) > 0)
    backend->run(graph.rows, FlattenComponents{labels, has_lower});
  return {labels, unflagged_nodes(has_lower)};
}

/// The nodes that a search from the roots reaches, in that order.
Array<Index> search_from(const Array<Index>& roots, const Pattern& graph) {
  const BackendPtr& backend = graph.backend();
  const Count n = graph.rows;
  Array<Index> order(n, backend), parents(n, backend), counts(n, backend), offsets(n + 1, backend);
  fill(parents, LevelSearch::unseen);
  LevelSearch search{graph.view(), order, parents, {0, static_cast<Index>(roots.size())}};
  backend->run(roots.size(), PlaceRoots{search, roots});
  const Index narrow = backend->is_host() ? 1 << 16 : 4;
  for (SearchLevel& level = search.level; level.begin < level.end;) {
    const Index width = level.end - level.begin;
    if (width <= narrow) {
      level = reduce(backend, 1, SearchNarrowLevels{search, narrow});
      continue;
    }
    backend->run(width, ClaimChildren{search});
    backend->run(width, CountChildren{search, counts});
    backend->scan(counts.data(), width, view(offsets));
    backend->run(width, PlaceChildren{search, offsets});
    level = {level.end, level.end + offsets.get(width)};
  }
  return order.slice(0, search.level.end);
}

/// Row c lists the positions in the order, ascending, of the nodes with the label c.
Pattern members_of(const Components& components, const Array<Index>& order) {
  const BackendPtr& backend = order.backend();
  const Index n = order.size();
  const Array<Index> numbers(n + Count{1}, backend), labels(n, backend);
  backend->run(numbers.size(), CountUp{numbers, numbers.size()});
  if (components.lowest.size() == 1)
    return Pattern::trusted(1, n, Array<Index>(std::vector{0, n}).on(backend), numbers.slice(0, n));
  backend->run(n, GatherIndices{components.labels, order, labels});
  return TransposedPattern(Pattern::trusted(n, n, numbers, labels));
}

Array<Index> order_nodes(const Pattern& graph) {
  const BackendPtr& backend = graph.backend();
  if (graph.rows == 0) return {0, backend};
  // The last node that one search reaches lies on the rim, and a search from there has narrow levels.
  Components components{.lowest = zeros<Index>(1, backend)};
  Array<Index> order = search_from(components.lowest, graph);
  if (order.size() < graph.rows)
    components = find_components(graph), order = search_from(components.lowest, graph);
  const Array<Index> rim(components.lowest.size(), backend);
  Pattern members = members_of(components, order);
  backend->run(rim.size(), TakeLastMembers{members.view(), components.lowest, order, rim});

  order = search_from(rim, graph);
  members = members_of(components, order);
  Array<Index> reversed(graph.rows, backend);
  backend->run(graph.rows, GatherIndices{order, members.columns, reversed, graph.rows - 1});
  return reversed;
}

}  // namespace

template <class T>
Array<Index> reverse_cuthill_mckee(const LocalMatrix<T>& a) {
  require_square("an ordering", a);
  return order_nodes(symmetrized(a.checked_csr()));
}

#define INSTANTIATE(T) template Array<Index> reverse_cuthill_mckee(const LocalMatrix<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
