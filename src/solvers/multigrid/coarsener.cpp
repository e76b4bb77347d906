#include "krylith/solvers/multigrid/coarsener.hpp"

#include "krylith/kernels/coarsening.hpp"

namespace krylith {

using namespace kernels;

template <class T>
Graph strong_couplings(const Level<T>& level, float threshold, bool by_sign, const Array<Index>& fields) {
  const Blocks<T>& a = level.a;
  Graph graph{a, {a.entries(), a.backend()}, {a.rows, a.backend()}};
  const BackendPtr& backend = a.backend();
  if (a.height == 1) {
    backend->run(a.rows, FindStrength<T>{{a.view(), a.values},
                                         level.left,
                                         level.right,
                                         fields,
                                         threshold,
                                         by_sign,
                                         graph.strength,
                                         graph.connected});
  } else {
    const Array<float> sizes(a.entries(), backend);
    backend->run(a.rows, MeasureBlocks<T>{a.lanes(3), a.layout(), level.right, sizes});
    backend->run(a.rows,
                 FindStrength<float>{
                     {a.view(), sizes}, {}, {}, {}, threshold, false, graph.strength, graph.connected});
  }
  return graph;
}

Numbering number_flagged(const Array<Index>& flags) {
  const auto [offsets, count] = scan(flags, flags.size());
  flags.backend()->run(flags.size(), NumberFlagged{view(offsets), flags});
  return {flags, static_cast<Index>(count)};
}

Numbering independent_set(const Graph& graph, int distance) {
  const BackendPtr& backend = graph.pattern.backend();
  const Index n = graph.pattern.rows;
  const Array<Index> counts = zeros<Index>(n, backend);
  backend->run(graph.pattern.entries(), CountDependants{graph.view(), counts});
  const Array<std::uint32_t> keys(n, backend), spread(n, backend);
  backend->run(n, DrawKeys{graph.connected, counts, keys, spread});
  const Array<Count> undecided(1, backend);
  // Waiting for a device's count costs more than a few rounds with nothing to do.
  for (int rounds = backend->is_host() ? 1 : 8;; rounds = (rounds + 1) / 2) {
    for (int round = 0; round < rounds; ++round) {
      backend->run(n, SpreadKeys{graph.view(), distance == 2, keys, spread});
      backend->run(n, DecideKeys{graph.view(), spread, keys, undecided.data()});
    }
    if (undecided.get(0) == 0) break;
  }
  backend->run(n, FlagChosen{keys, counts});
  return number_flagged(counts);
}

#define INSTANTIATE(T) template Graph strong_couplings(const Level<T>&, float, bool, const Array<Index>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
