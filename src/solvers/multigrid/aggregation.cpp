// Smoothed, plain and pairwise aggregation.
#include "krylith/kernels/multigrid/aggregation.hpp"

#include "krylith/base/storage/galerkin.hpp"
#include "krylith/solvers/multigrid/coarsener.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// A row for each node, with one entry in the column of its aggregate, if it has one.
Pattern pattern_of(const Numbering& aggregates) {
  const BackendPtr& backend = aggregates.numbers.backend();
  const auto n = static_cast<Index>(aggregates.numbers.size());
  const Array<Index> lengths(n, backend);
  backend->run(n, FlagAggregated{aggregates.numbers, lengths});
  const auto [offsets, entries] = scan(lengths, n);
  const Array<Index> columns(entries, backend);
  backend->run(n, ListAggregates{aggregates.numbers, view(offsets), columns});
  return Pattern::trusted(n, aggregates.count, offsets, columns);
}

template <class T>
Blocks<T> identities_on(const Pattern& pattern, int size) {
  Blocks<T> blocks(pattern, size, size);
  pattern.backend()->run(blocks.values.size(), FillIdentities<T>{size, blocks.values});
  return blocks;
}

/// Roots three couplings apart take their neighbours, and then the nodes that are left join those.
Numbering grow_aggregates(const Graph& graph) {
  const BackendPtr& backend = graph.pattern.backend();
  Numbering aggregates = independent_set(graph, 2, knob("KDEP", 0));
  const Array<Index> first_ring(graph.pattern.rows, backend);
  backend->run(first_ring.size(), JoinNeighbours{graph.view(), aggregates.numbers, first_ring});
  backend->run(first_ring.size(), JoinNeighbours{graph.view(), first_ring, aggregates.numbers});
  return aggregates;
}

Numbering match_pairs(const Blocks<float>& weights, const Array<Index>& connected) {
  const BackendPtr& backend = weights.backend();
  const Index n = weights.rows;
  const CsrLayout<float> layout = weights.to_csr().layout();
  const Array<Index> partners(n, backend), proposals(n, backend), leaders(n, backend);
  fill(partners, -1);
  for (int round = 0; round < 3; ++round) {
    backend->run(n, ProposePairs{layout, partners, proposals});
    backend->run(n, AcceptPairs{proposals, partners});
  }
  backend->run(n, FindLeaders{layout, connected, partners, leaders, proposals});
  const Numbering pairs = number_flagged(proposals);
  backend->run(n, Rename{pairs.numbers, leaders});
  return {leaders, pairs.count};
}

Numbering match_pairs_of_pairs(const Graph& graph) {
  const Blocks<float> weights(graph.pattern, 1, 1);
  weights.backend()->run(weights.entries(), StrengthAsWeights{graph.strength, weights.values});
  const Numbering pairs = match_pairs(weights, graph.connected);
  const Blocks<float> p = identities_on<float>(pattern_of(pairs), 1);
  const GalerkinPatterns galerkin(weights, p);
  const Numbering second = match_pairs(galerkin.product(galerkin.restriction(p), weights, p), {});
  weights.backend()->run(weights.rows, Rename{second.numbers, pairs.numbers});
  return {pairs.numbers, second.count};
}

template <class T>
class Aggregation final : public Coarsener<T> {
 public:
  Aggregation(const AmgOptions& options, Array<T> modes, int mode_count)
      : options_(options), modes_(std::move(modes)), mode_count_(mode_count) {}

  Count select(const Level<T>& level) override {
    const int size = level.a.height;
    graph_ = strong_couplings(level, *options_.strength_threshold, size == 1 && modes_.empty());
    aggregates_ = options_.coarsening == Coarsening::pairwise ? match_pairs_of_pairs(*graph_)
                                                              : grow_aggregates(*graph_);
    return Count{aggregates_.count} * (modes_.empty() ? size : mode_count_);
  }

  Blocks<T> interpolate(const Level<T>& level, double radius) override {
    const Blocks<T>& a = level.a;
    const Graph graph = *std::exchange(graph_, {});
    const bool scalar = a.height == 1 && modes_.empty();
    const Pattern pattern = pattern_of(std::exchange(aggregates_, {}));
    Blocks<T> tentative = modes_.empty() ? identities_on<T>(pattern, a.height) : fit_modes(pattern, a.height);
    if (options_.coarsening != Coarsening::smoothed_aggregation) return tentative;

    const Blocks<T> p = a.times(tentative, graph.strength);
    const auto omega =
        static_cast<Real<T>>(knob("KOMEGA", 4.0 / 3) / (scalar ? std::min(radius, 2.0) : radius));
    a.backend()->run(level.unknowns(),
                     SmoothProlongator<T>{a.layout(), graph.strength, level.left, level.right, omega,
                                          tentative.layout(), p.layout()});
    // Truncation keeps row sums, which is only enough for the constant.
    return scalar ? truncated(p, options_.max_interpolation) : p;
  }

 private:
  Blocks<T> fit_modes(const Pattern& pattern, int size) {
    Blocks<T> tentative(pattern, size, mode_count_);
    const TransposedPattern members(pattern);
    const Array<T> coarse_modes(Count{pattern.cols} * mode_count_ * mode_count_, pattern.backend());
    pattern.backend()->run(pattern.cols,
                           FitModes<T>{members.view(), modes_, tentative.layout(), coarse_modes});
    modes_ = coarse_modes;
    return tentative;
  }

  AmgOptions options_;
  Array<T> modes_;
  int mode_count_;
  std::optional<Graph> graph_;
  Numbering aggregates_{};
};

}  // namespace

template <class T>
std::unique_ptr<Coarsener<T>> make_aggregation(const AmgOptions& options, Array<T> modes, int mode_count) {
  return std::make_unique<Aggregation<T>>(options, std::move(modes), mode_count);
}

#define INSTANTIATE(T) \
  template std::unique_ptr<Coarsener<T>> make_aggregation(const AmgOptions&, Array<T>, int);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
