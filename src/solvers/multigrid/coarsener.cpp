#include "krylith/solvers/multigrid/coarsener.hpp"

#include "krylith/kernels/coarsening.hpp"

namespace krylith {

using namespace kernels;

template <class T>
Graph strong_couplings(const Level<T>& level, double threshold, bool filtered, const Array<Index>& fields) {
  const Blocks<T>& a = level.a;
  Graph graph{a, {a.entries(), a.backend()}, {a.rows, a.backend()}};
  a.backend()->run(
      a.rows, FindStrength<T>{a.layout(), level.left, level.right, fields, static_cast<Real<T>>(threshold),
                              filtered, (int)knob("KMODE", 0), graph.strength, graph.connected});
  return graph;
}

Numbering number_flagged(const Array<Index>& flags) {
  const auto [offsets, count] = scan(flags, flags.size());
  flags.backend()->run(flags.size(), NumberFlagged{view(offsets), flags});
  return {flags, static_cast<Index>(count)};
}

Numbering independent_set(const Graph& graph, int distance, bool by_dependants) {
  const BackendPtr& backend = graph.pattern.backend();
  const Index n = graph.pattern.rows;
  const Array<Index> counts = zeros<Index>(n, backend);
  if (by_dependants) backend->run(graph.pattern.entries(), CountDependants{graph.view(), counts});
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

template <class T>
Blocks<T> truncated(const Blocks<T>& p, int most) {
  if (most == 0 || p.longest_row <= most) return p;
  const BackendPtr& backend = p.backend();
  const Array<Index> lengths(p.rows, backend);
  backend->run(p.rows, TruncateLengths{p.view().offsets, most, lengths});
  const auto [offsets, entries] = scan(lengths, p.entries());
  const Array<Index> columns(entries, backend);
  const Array<T> values(entries, backend);
  backend->run(p.rows,
               CopyEntries<Truncated<T>>{{p.to_csr().layout(), most}, view(offsets), columns, values});
  return {Pattern::trusted(p.rows, p.cols, offsets, columns), 1, 1, values};
}

#define INSTANTIATE(T)                                                                 \
  template Graph strong_couplings(const Level<T>&, double, bool, const Array<Index>&); \
  template Blocks<T> truncated(const Blocks<T>&, int);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
