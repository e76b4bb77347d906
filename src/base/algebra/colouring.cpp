// Colourings, and the independent sets that follow from them.
#include "krylith/kernels/algebra/colouring.hpp"

#include <algorithm>

#include "krylith/base/algebra/graph.hpp"
#include "krylith/base/algebra/ordering.hpp"
#include "krylith/base/operands.hpp"
#include "krylith/base/storage/checked_csr.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// Rounds in a random order take two or three times the colours that a grid needs. So this reads a grid's
/// strides off the graph's diagonals, and says whether colouring by them has worked.
bool colour_as_grid(const Pattern& graph, const Array<Index>& colours) {
  std::vector<Count> offsets;
  for (const FoundDiagonal& diagonal : graph.diagonals(27).value_or(std::vector<FoundDiagonal>{})) {
    if (diagonal.offset > 0) offsets.push_back(diagonal.offset);
  }
  ColourAsGrid grid{.graph = graph.view(), .colours = colours};
  // The offsets into the next line or plane lie around its stride, as far as the earlier strides reach.
  Count reach = 0;
  for (auto first = offsets.begin(); first != offsets.end();) {
    if (grid.dimensions == ColourAsGrid::max_dimensions) return false;
    const auto last = std::upper_bound(first, offsets.end(), *first + 2 * reach);
    reach += grid.strides[grid.dimensions++] = (*first + last[-1]) / 2;
    first = last;
  }
  grid.red_black = std::ssize(offsets) == grid.dimensions;
  return !offsets.empty() && reduce(graph.backend(), graph.rows, grid) == 0;
}

void colour_in_rounds(const Pattern& graph, const Array<Index>& colours) {
  const BackendPtr& backend = graph.backend();
  const Array<Index> settled = zeros<Index>(graph.rows, backend);
  fill(colours, -1);
  // Waiting for a device's count costs more than a few rounds with nothing to do.
  do {
    for (int round = 0; round < 12; ++round)
      backend->run(graph.rows, ColourWhenReady{graph.view(), colours, settled});
  } while (reduce(backend, graph.rows, SurveyColours{colours}).uncoloured > 0);
}

Array<Index> colours_of(const Pattern& graph) {
  const BackendPtr& backend = graph.backend();
  if (graph.entries() == 0) return zeros<Index>(graph.rows, backend);
  Array<Index> colours(graph.rows, backend);
  if (backend->is_host()) {
    fill(colours, -1);
    backend->run(1, ColourInOrder{graph.view(), colours});
    return colours;
  }
  // With several unknowns at each node, the graph of the nodes is far smaller and needs fewer rounds.
  const int size = graph.best_block_size(6, 1, 1);
  if (size > 1 && graph.rows % size == 0) {
    if (const Pattern nodes = graph.blocks(size); nodes.entries() * size * size == graph.entries()) {
      backend->run(graph.rows, ColourUnknowns{colours_of(nodes), size, colours});
      return colours;
    }
  }
  if (!colour_as_grid(graph, colours)) colour_in_rounds(graph, colours);
  return colours;
}

Colouring colour_graph(const Pattern& graph) {
  const Array<Index> colours = colours_of(graph);
  Colouring result =
      sort_by_colour(colours, reduce(graph.backend(), graph.rows, SurveyColours{colours}).colours);
  result.starts.erase(std::unique(result.starts.begin(), result.starts.end()), result.starts.end());
  return result;
}

/// Growing the first colour gives larger sets than random choices do: half of a five-point grid, not 36%.
Array<Index> independent_nodes(const Pattern& graph) {
  const Colouring colouring = colour_graph(graph);
  const Array<Index> outside(graph.rows, graph.backend());
  fill(outside, 1);
  for (Index c = 0; c < colouring.colours(); ++c) {
    graph.backend()->run(colouring.starts[c + 1] - colouring.starts[c],
                         JoinIfFree{graph.view(), colouring.order.data() + colouring.starts[c], outside});
  }
  return unflagged_nodes(outside);
}

}  // namespace

template <class T>
Colouring colour(const LocalMatrix<T>& a) {
  require_square("a colouring", a);
  return colour_graph(symmetrized(a.checked_csr()));
}

template <class T>
Array<Index> maximal_independent_set(const LocalMatrix<T>& a) {
  require_square("an independent set", a);
  return independent_nodes(symmetrized(a.checked_csr()));
}

#define INSTANTIATE(T)                              \
  template Colouring colour(const LocalMatrix<T>&); \
  template Array<Index> maximal_independent_set(const LocalMatrix<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
