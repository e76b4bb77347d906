// Classical coarsening by PMIS (De Sterck, Yang and Heys, SIAM J. Matrix Anal. Appl. 27, 2006). Each unknown
// of a system is interpolated from its own field.
#include "krylith/base/storage/layout_storage.hpp"
#include "krylith/kernels/multigrid/interpolation.hpp"
#include "krylith/solvers/multigrid/coarsener.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// Keeps the `most` largest entries of each row; zero keeps all.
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

template <class T>
class Classical final : public Coarsener<T> {
 public:
  explicit Classical(const AmgOptions& options) : options_(options) {}

  Count select(const Level<T>& level) override {
    const BackendPtr& backend = level.a.backend();
    if (depth_ == 0 && options_.block_size > 1) {
      fields_ = {level.a.rows, backend};
      backend->run(level.a.rows, AssignFields{.block_size = options_.block_size, .fields = fields_});
    }
    graph_ = strong_couplings(level, *options_.strength_threshold, true, fields_);
    // The interpolation reaches two couplings far, so it serves the aggressive set too.
    coarse_ = independent_set(*graph_, depth_++ < *options_.aggressive_levels ? 2 : 1);
    return coarse_.count;
  }

  Prolongators<T> interpolate(const Level<T>& level, double /*radius*/) override {
    const Blocks<T>& a = level.a;
    const BackendPtr& backend = a.backend();
    const Graph graph = *std::exchange(graph_, {});
    const Numbering coarse = std::exchange(coarse_, {});
    const CoarseCouplings<T> couplings{graph.view(), a.values, coarse.numbers};
    const CheckedCsr<T> direct(extract_csr(couplings, a.rows, coarse.count, a.entries() + a.rows, backend));
    const Array<T> sums(a.rows, backend);
    backend->run(a.rows, SumRows<T>{direct.layout(), sums});
    const Blocks<T> shares(a, 1, 1);
    const Mask mask(a.entries(), backend);
    backend->run(a.rows, DistributeCouplings<T>{couplings, sums, fields_, shares.values, mask});
    if (!fields_.empty()) {
      const Array<Index> fine_fields = std::exchange(fields_, {coarse.count, backend});
      backend->run(a.rows,
                   AssignFields{.coarse = coarse.numbers, .fine_fields = fine_fields, .fields = fields_});
    }
    return {truncated(shares.times(Blocks<T>(direct), mask), options_.max_interpolation)};
  }

 private:
  AmgOptions options_;
  int depth_ = 0;
  Array<Index> fields_;
  std::optional<Graph> graph_;
  Numbering coarse_{};
};

}  // namespace

template <class T>
std::unique_ptr<Coarsener<T>> make_classical(const AmgOptions& options) {
  return std::make_unique<Classical<T>>(options);
}

#define INSTANTIATE(T) template std::unique_ptr<Coarsener<T>> make_classical(const AmgOptions&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
