// Smoothed, plain and pairwise aggregation.
#include "krylith/kernels/multigrid/aggregation.hpp"

#include "krylith/base/storage/galerkin.hpp"
#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/kernels/multigrid/greedy.hpp"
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

Count stretch_length(const Pattern& pattern) {
  return std::max({2 * pattern.lower_bandwidth, 2 * pattern.upper_bandwidth, Count{4096}});
}

/// A wide band leaves too few stretches for the threads.
bool suits_sweep(const Pattern& pattern) {
  return pattern.backend()->is_host() &&
         (pattern.rows <= 1 << 17 || pattern.rows >= 4 * stretch_length(pattern));
}

template <class Kernel>
void sweep(const Pattern& pattern, Kernel kernel) {
  for (const int parity : {0, 1}) {
    kernel.stretches = {pattern.rows, stretch_length(pattern), parity};
    pattern.backend()->run(kernel.stretches.count(), kernel);
  }
}

/// Roots three couplings apart take their neighbours, and then the nodes that are left join those.
Numbering grow_aggregates(const Graph& graph, bool is_uniform) {
  const BackendPtr& backend = graph.pattern.backend();
  const Array<Index> first_ring(graph.pattern.rows, backend);
  Numbering aggregates;

  if (is_uniform && suits_sweep(graph.pattern)) {
    const Array<Index> flags = zeros<Index>(first_ring.size(), backend);
    fill(first_ring, -1);
    sweep(graph.pattern, GatherNeighbourhoods{{}, graph.view(), graph.connected, first_ring, flags});
    aggregates = number_flagged(flags);
    backend->run(first_ring.size(), Rename{aggregates.numbers, first_ring});
  } else {
    aggregates = independent_set(graph, 2);
    backend->run(first_ring.size(), JoinNeighbours{graph.view(), aggregates.numbers, first_ring});
  }
  backend->run(first_ring.size(), JoinNeighbours{graph.view(), first_ring, aggregates.numbers});
  return aggregates;
}

Numbering match_pairs(const Blocks<float>& weights, const Array<Index>& connected, bool is_uniform) {
  const BackendPtr& backend = weights.backend();
  const Index n = weights.rows;
  const CsrLayout<float> layout = weights.to_csr().layout();
  const Array<Index> partners(n, backend), proposals(n, backend), leaders(n, backend);
  fill(partners, -1);
  const bool sweeps = is_uniform && suits_sweep(weights);
  if (sweeps) sweep(weights, PairGreedily{{}, layout, partners});
  for (int round = 0; round < 3 && !sweeps; ++round) {
    backend->run(n, ProposePairs{layout, partners, proposals});
    backend->run(n, AcceptPairs{proposals, partners});
  }
  backend->run(n, FindLeaders{layout, connected, partners, leaders, proposals});
  const Numbering pairs = number_flagged(proposals);
  backend->run(n, Rename{pairs.numbers, leaders});
  return {leaders, pairs.count};
}

Numbering match_pairs_of_pairs(const Graph& graph, bool is_uniform) {
  const Blocks<float> weights(graph.pattern, 1, 1);
  weights.backend()->run(weights.entries(), StrengthAsWeights{graph.strength, weights.values});
  const Numbering pairs = match_pairs(weights, graph.connected, is_uniform);
  const Blocks<float> p = identities_on<float>(pattern_of(pairs), 1);
  const GalerkinPatterns galerkin(p, weights, p);
  const Numbering second = match_pairs(galerkin.product(galerkin.restriction(p), weights, p), {}, is_uniform);
  weights.backend()->run(weights.rows, Rename{second.numbers, pairs.numbers});
  return {pairs.numbers, second.count};
}

template <class T>
class Aggregation final : public Coarsener<T> {
 public:
  Aggregation(const AmgOptions& options, bool hermitian, Array<T> modes, int mode_count)
      : options_(options), hermitian_(hermitian), modes_(std::move(modes)), mode_count_(mode_count) {}

  Count select(const Level<T>& level) override {
    const int size = level.a.height;
    // Across a contrast, strength is one-sided, and a sweep would let a soft node tie stiff regions together.
    if (!is_uniform_) is_uniform_ = level.contrast < 1e4;
    graph_ = strong_couplings(level, *options_.strength_threshold, size == 1 && modes_.empty());
    aggregates_ = options_.coarsening == Coarsening::pairwise
                      ? match_pairs_of_pairs(*graph_, *is_uniform_)
                      : grow_aggregates(*graph_, *is_uniform_ && hermitian_);
    return Count{aggregates_.count} * (modes_.empty() ? size : mode_count_);
  }

  Prolongators<T> interpolate(const Level<T>& level, double radius) override {
    const Blocks<T>& a = level.a;
    const Graph graph = *std::exchange(graph_, {});
    const Numbering aggregates = std::exchange(aggregates_, {});
    const bool smoothed = options_.coarsening == Coarsening::smoothed_aggregation;
    const bool constants = a.height == 1 && modes_.empty();
    if (smoothed && constants && hermitian_) return {smooth_constants(level, graph, aggregates, radius)};
    const Pattern pattern = pattern_of(aggregates);
    const Blocks<T> tentative =
        modes_.empty() ? identities_on<T>(pattern, a.height) : fit_modes(pattern, a.height);
    if (!smoothed) return {tentative};
    const Blocks<T> p =
        constants ? smooth_constants(level, graph, aggregates, radius) : smooth(level, tentative, radius);
    // Smoothing by A leans the way that suits P, and the opposite way to what a restriction needs.
    return {p, hermitian_ ? std::nullopt : std::optional(tentative)};
  }

 private:
  static Real<T> damping(double radius) { return 1.5 / radius; }

  static Blocks<T> smooth(const Level<T>& level, const Blocks<T>& tentative, double radius) {
    Blocks<T> p = level.a.times(tentative);
    p.backend()->run(level.unknowns(), SmoothProlongator<T>{p.lanes(p.width), level.left, level.right,
                                                            damping(radius), tentative.layout(), p.layout()});
    return p;
  }

  Blocks<T> smooth_constants(const Level<T>& level, const Graph& graph, const Numbering& aggregates,
                             double radius) const {
    const BackendPtr& backend = level.a.backend();
    const Index n = level.a.rows, capacity = SmoothConstants<T>::capacity;
    const Index most =
        options_.max_interpolation == 0 ? capacity : std::min(options_.max_interpolation, capacity);
    const Array<Index> columns(Count{n} * most, backend);
    const Array<T> weights(columns.size(), backend);
    // Without its weak couplings the matrix is diagonally dominant, which bounds its radius by 2.
    backend->run(n,
                 SmoothConstants<T>{graph.view(), level.a.values, level.left, level.right, aggregates.numbers,
                                    damping(std::min(radius, 2.0)), most, columns, weights});
    const Csr<T> p =
        extract_csr(EllLayout<T>{n, most, columns, weights}, n, aggregates.count, columns.size(), backend);
    return {Pattern::trusted(n, p.cols, p.row_offsets, p.columns), 1, 1, p.values};
  }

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
  bool hermitian_;
  Array<T> modes_;
  int mode_count_;
  std::optional<bool> is_uniform_;  ///< Judging by the finest level
  std::optional<Graph> graph_;
  Numbering aggregates_{};
};

}  // namespace

template <class T>
std::unique_ptr<Coarsener<T>> make_aggregation(const AmgOptions& options, bool hermitian, Array<T> modes,
                                               int mode_count) {
  return std::make_unique<Aggregation<T>>(options, hermitian, std::move(modes), mode_count);
}

#define INSTANTIATE(T) \
  template std::unique_ptr<Coarsener<T>> make_aggregation(const AmgOptions&, bool, Array<T>, int);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
