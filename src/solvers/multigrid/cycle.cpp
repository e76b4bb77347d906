#include "krylith/solvers/multigrid/cycle.hpp"

#include "krylith/base/operands.hpp"
#include "krylith/kernels/column.hpp"
#include "krylith/solvers/multigrid/smoothers.hpp"
#include "krylith/solvers/multigrid/spectrum.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// A diagonal factor on one side of a matrix.
template <class T>
struct Side {
  const Array<T>& scales;
  bool inverted = false;
};

template <class P, class T>
CheckedCsr<P> rescaled(Side<T> left, const Blocks<T>& a, Side<T> right) {
  const CheckedCsr<T> csr = a.to_csr();
  const Array<P> values(csr.entries(), a.backend());
  a.backend()->run(csr.rows, Rescale<T, P>{csr.lanes(), csr.layout(), left.scales, right.scales,
                                           left.inverted, right.inverted, values});
  return {csr.owned(), values};  // The cycle may outlive a caller's arrays.
}

/// A private layout takes a few waits for a device to build, which a small level never earns back.
template <class P>
StoragePtr<P> layout_for_cycle(const CheckedCsr<P>& a) {
  return a.entries() >= (a.backend()->is_host() ? 1 << 16 : 1 << 21) ? make_fast_layout(a)
                                                                     : make_csr_storage(a);
}

template <class T>
class Inverse {
 public:
  explicit Inverse(const CheckedCsr<T>& a)
      : rows_(Count{2} * a.rows * a.rows, a.backend()), pivots_(a.rows, a.backend()) {
    const Array<T> columns(2 * a.rows, a.backend());
    const Array<Index> pivot_of(a.rows, a.backend());
    const Elimination<T> elimination{a.rows, rows_, columns, pivot_of, pivots_};
    a.backend()->run(a.rows, StartElimination<T>{a.layout(), elimination});
    for (Index k = 0; k < a.rows; ++k) a.backend()->run(a.rows, Eliminate<T>{elimination, k});
  }

  template <class P>
  void apply(const P* b, P* x, int width) const {
    const auto n = static_cast<Index>(pivots_.size());
    rows_.backend()->run(n * width,
                         ApplyInverse<T, P>{{.n = n, .rows = rows_, .pivots = pivots_}, b, x, width});
  }
  [[nodiscard]] Count bytes() const { return rows_.bytes(); }

 private:
  Array<T> rows_;
  Array<Index> pivots_;
};

template <class T, class P>
class CycleIn final : public CycleLevels<T> {
 public:
  CycleIn(const AmgOptions& options, bool hermitian, typename AmgHints<T>::SmootherFactory smoother)
      : smoother_(options.smoother),
        make_smoother_(std::move(smoother)),
        cycle_(options.cycle),
        hermitian_(hermitian),
        has_one_level_(options.max_levels == 1) {}

  double add_level(const Level<T>& level, std::optional<double> known_radius) override {
    const CheckedCsr<P> scaled = rescaled<P, T>({level.left}, level.a, {level.right});
    Stage& stage = add_stage(level);
    stage.a = has_one_level_ ? make_fast_layout(scaled) : layout_for_cycle(scaled);
    const double radius = known_radius ? *known_radius : spectral_radius(level, *stage.a, hermitian_);
    stage.smoother = make_smoother(scaled, stage.a, radius), stage.radius = radius;
    return radius;
  }

  void add_transfers(const Level<T>& fine, const Blocks<T>& p, const Blocks<T>& r,
                     const Level<T>& coarse) override {
    stages_.back().p = layout_for_cycle(rescaled<P, T>({fine.right, true}, p, {coarse.right}));
    stages_.back().r = layout_for_cycle(rescaled<P, T>({coarse.left}, r, {fine.left, true}));
  }

  void share_transfers(const CycleLevels<T>& old) override {
    const Stage& stage = dynamic_cast<const CycleIn&>(old).stages_.at(stages_.size() - 1);
    stages_.back().p = stage.p, stages_.back().r = stage.r;
  }

  void add_inverse(const Level<T>& level) override {
    add_stage(level);
    inverse_.emplace(rescaled<T, T>({level.left}, level.a, {level.right}));
  }

  Prepared<T> finish(AmgSummary& summary) override {
    summary.bytes =
        right_.bytes() * (left_.data() == right_.data() ? 1 : 2) + (inverse_ ? inverse_->bytes() : 0);
    Prepared<T> traits{.recordable = true, .varies = cycle_ == Cycle::f || cycle_ == Cycle::k};
    // A K-cycle doubles only the visits that cost less than the finest level, as in Notay's AGMG. On a
    // device, a small level costs its launches.
    const Count least_cost = backend_->is_host() ? 0 : 1 << 21,
                budget = std::max(stages_[0].entries, 4 * least_cost);
    Count visits = 1;
    for (Stage& stage : stages_) {
      const bool affordable =
          cycle_ != Cycle::k || 2 * visits * std::max(stage.entries, least_cost) <= budget;
      const bool revisited = cycle_ != Cycle::v && stage.p && &stage != stages_.data() && affordable;
      if (revisited && cycle_ == Cycle::k) visits *= 2;
      stage.vectors.resize(revisited ? 7 : 3);
      for (Array<P>& vector : stage.vectors) vector = {stage.rows, backend_}, summary.bytes += vector.bytes();
      if (revisited) stage.weights = {2, backend_};
      for (const auto& matrix : {stage.a, stage.p, stage.r}) summary.bytes += matrix ? matrix->bytes() : 0;
      summary.levels.push_back({stage.rows, stage.entries, stage.a ? stage.a->name() : "inverse"});
      if (stage.smoother)
        traits.recordable &= stage.smoother->traits().recordable,
            traits.varies |= stage.smoother->traits().varies;
    }
    return traits;
  }

  void multiply(const T* x, const Epilogue<T>& out, double size) const override {
    const Stage& finest = stages_[0];
    const auto factor = static_cast<Real<T>>(std::ldexp(size, -typical_exponent_));
    backend_->run(finest.rows, EnterCycle<T, P>{x, left_, factor, finest.vectors[rhs]});
    backend_->run(finest.rows,
                  LeaveCycle<T, P>{cycle(0, finest.vectors[rhs].data(), cycle_), right_, 1 / factor, out});
  }

  void multiply_bundle(FewColumns<T> columns) const override {
    if (!wide_) wide_ = widened();
    const Array<P>& b = wide_->stages_[0].vectors[rhs];
    const auto factor = static_cast<Real<T>>(std::ldexp(1.0, -typical_exponent_));
    enter_bundle<T>(columns, left_, factor, b);
    leave_bundle<T>(*backend_, stages_[0].rows, wide_->cycle(0, b.data(), cycle_), right_, 1 / factor,
                    columns);
  }

  [[nodiscard]] bool suits_bundles() const override {
    const bool is_polynomial = !make_smoother_ && smoother_.kind != Smoother::gauss_seidel;
    const Stage& finest = stages_[0];
    const bool has_hubs =
        finest.a && finest.a->name() == to_string(Format::csr) && !finest.a->for_bundles(false);
    return is_polynomial && !has_hubs &&
           (stages_.size() > 1 || !finest.a || finest.a->bytes() > finest.vectors[rhs].bytes() * 3);
  }

 private:
  /// The vectors of a stage. Only one that is visited twice has the last four.
  enum { rhs, work, spare, first, first_product, second_rhs, second_product };

  struct Stage {
    Index rows;
    Count entries;
    StoragePtr<P> a, p, r;
    RelaxationPtr<P> smoother;
    std::vector<Array<P>> vectors;
    Array<P> weights;
    double radius;
  };

  /// The same cycle, with a bundle in place of each vector.
  [[nodiscard]] std::unique_ptr<const CycleIn> widened() const {
    auto wide = std::make_unique<CycleIn>(AmgOptions{.cycle = cycle_}, hermitian_, nullptr);
    const int width = wide->width_ = bundle_width<P>;
    wide->backend_ = backend_, wide->inverse_ = inverse_;
    const auto widen = [](const StoragePtr<P>& matrix) {
      return matrix ? matrix->for_bundles(true) : nullptr;
    };
    for (const Stage& stage : stages_) {
      Stage& copy = wide->stages_.emplace_back(
          Stage{stage.rows, stage.entries, widen(stage.a), widen(stage.p), widen(stage.r)});
      if (stage.smoother) copy.smoother = make_polynomial(copy.a, smoother_, stage.radius, has_one_level_);
      for (const Array<P>& vector : stage.vectors) copy.vectors.emplace_back(vector.size() * width, backend_);
      copy.weights = {stage.weights.size() * width, backend_};
    }
    return wide;
  }

  void run(const Stage& stage, const Axpby<P>& kernel) const {
    backend_->run(Count{stage.rows} * width_, kernel);
  }
  void run(const Stage& stage, const WeighCorrections<P>& kernel) const {
    width_ == 1 ? backend_->run(stage.rows, kernel) : backend_->run(stage.rows, WeighInBundle<P>{{kernel}});
  }
  void run(const Stage& stage, const CombineCorrections<P>& kernel) const {
    width_ == 1 ? backend_->run(stage.rows, kernel)
                : backend_->run(stage.rows, EachInBundle<CombineCorrections<P>>{kernel});
  }

  Stage& add_stage(const Level<T>& level) {
    if (stages_.empty())
      backend_ = level.a.backend(), left_ = level.left, right_ = level.right,
      typical_exponent_ = level.typical_exponent;
    return stages_.emplace_back(Stage{level.unknowns(), level.a.values.size()});
  }

  RelaxationPtr<P> make_smoother(const CheckedCsr<P>& scaled, const StoragePtr<P>& a, double radius) const {
    if constexpr (std::is_same_v<T, P>) {
      if (make_smoother_) {
        const auto m = make_smoother_(LocalMatrix<T>(scaled.arrays()));
        if (!m || m->rows() != scaled.rows || m->cols() != scaled.rows)
          fail("the smoother for a level of {} rows has another size", scaled.rows);
        require_same_place("the smoother", *m->backend(), "its level", *backend_);
        return make_correction(a, m, smoother_.sweeps);
      }
    }
    return smoother_.kind == Smoother::gauss_seidel ? make_gauss_seidel(scaled, smoother_.sweeps)
                                                    : make_polynomial(a, smoother_, radius, has_one_level_);
  }

  /// One visit to a level. The answer is in its vector `work` or `spare`.
  P* cycle(std::size_t l, const P* b, Cycle kind) const {
    const Stage& stage = stages_[l];
    P *x = stage.vectors[work].data(), *other = stage.vectors[spare].data();
    if (!stage.smoother) return inverse_->apply(b, x, width_), x;
    const Iterate<P> smoothed = stage.smoother->before(b, x, other);
    if (smoothed.x == other) std::swap(x, other);
    if (stage.p) {
      stage.a->multiply(smoothed.x, {.y = other, .alpha = -smoothed.factor, .b = b});
      stage.r->multiply(other, {.y = stages_[l + 1].vectors[rhs]});
      stage.p->multiply(solve_coarse(l + 1, kind), {.y = x, .b = smoothed.x, .beta = smoothed.factor});
    } else if (smoothed.x != x) {
      run(stage, Axpby<P>{smoothed.factor, b, {}, x});
    }
    return stage.smoother->after(b, x, other);
  }

  /// All the visits to a coarse level that one visit to the level above makes.
  const P* solve_coarse(std::size_t l, Cycle kind) const {
    const Stage& stage = stages_[l];
    const auto& v = stage.vectors;
    P* x = cycle(l, v[rhs].data(), kind);
    if (kind == Cycle::v || v.size() <= first) return x;
    run(stage, Axpby<P>{Real<P>{1}, x, {}, v[first]});
    if (kind != Cycle::k) {
      stage.a->multiply(x, {.y = v[second_rhs], .alpha = Real<P>{-1}, .b = v[rhs]});
      x = cycle(l, v[second_rhs].data(), kind == Cycle::f ? Cycle::v : kind);
      run(stage, Axpby<P>{Real<P>{1}, v[first], Real<P>{1}, x});
      return x;
    }
    // Two steps of flexible CG, or of minimal residual for a matrix that is not Hermitian.
    stage.a->multiply(x, {.y = v[first_product]});
    const In<P> test = v[hermitian_ ? first : first_product];
    run(stage,
        WeighCorrections<P>{{test, test}, {v[first_product], v[first_product]}, v[rhs], stage.weights});
    run(stage, CombineCorrections<P>{stage.weights, {v[first_product]}, v[rhs], v[second_rhs]});
    x = cycle(l, v[second_rhs].data(), kind);
    stage.a->multiply(x, {.y = v[second_product]});
    run(stage, WeighCorrections<P>{{test, hermitian_ ? x : v[second_product].data()},
                                   {v[first_product], v[second_product]},
                                   v[rhs],
                                   stage.weights});
    run(stage, CombineCorrections<P>{stage.weights, {v[first], x}, {}, x});
    return x;
  }

  SmootherOptions smoother_;
  typename AmgHints<T>::SmootherFactory make_smoother_;
  Cycle cycle_;
  bool hermitian_, has_one_level_;
  BackendPtr backend_;
  Array<T> left_, right_;
  int typical_exponent_ = 0;
  std::vector<Stage> stages_;
  std::optional<Inverse<T>> inverse_;
  int width_ = 1;
  mutable std::unique_ptr<const CycleIn> wide_;
};

}  // namespace

template <class T>
std::shared_ptr<CycleLevels<T>> make_cycle(const AmgOptions& options, bool hermitian,
                                           const typename AmgHints<T>::SmootherFactory& smoother) {
  if (options.reduced_precision)
    return std::make_shared<CycleIn<T, Reduced<T>>>(options, hermitian, smoother);
  return std::make_shared<CycleIn<T, T>>(options, hermitian, smoother);
}

#define INSTANTIATE(T)                                                            \
  template std::shared_ptr<CycleLevels<T>> make_cycle<T>(const AmgOptions&, bool, \
                                                         const AmgHints<T>::SmootherFactory&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
