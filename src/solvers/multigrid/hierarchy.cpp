#include "krylith/solvers/multigrid/hierarchy.hpp"

#include "krylith/base/operands.hpp"
#include "krylith/kernels/multigrid/aggregation.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/utils/stopwatch.hpp"

namespace krylith {

static_assert(most_unknowns_a_node == kernels::max_block_size);

/// One pass down the levels. Only the current level is held in full precision, unless transfers are saved.
template <class T>
class Hierarchy<T>::Setup {
 public:
  Setup(const Hierarchy& owner, const CheckedCsr<T>& a, const Analysis& analysis, bool saving,
        const Saved* reused)
      : owner_(owner), backend_(a.backend()), saving_(saving), reused_(reused), finest_entries_(a.entries()) {
    options_ = reused ? owner.built_.summary.options : owner.options_;
    const bool hermitian = analysis.symmetry != Symmetry::none;
    if (!reused) choose_sizes(analysis), choose_methods(hermitian);
    Level<T> level = finest_level(a);
    // Beyond this, single precision loses the row sums of the stiff regions, and with them their smooth
    // modes.
    options_.reduced_precision = owner.options_.reduced_precision && level.contrast < 1e8;
    divides_rows_ = !hermitian && (!analysis.diagonal_has_one_sign() || level.has_scaled_rows(a));
    if (saving) {
      const Pattern scalars = reused ? reused->scalars : a.owned();
      saved = {scalars, node_size() == 1 ? scalars : Pattern(level.a)};
    }
    built.cycle = make_cycle<T>(options_, hermitian, owner.smoother_);
    known_radius_ = recall(level, 0);
    for (std::size_t depth = 0; descend(level, depth);) ++depth;
    built.traits = built.cycle->finish(built.summary);
    lap(seconds_.cycle);
  }

  Built built;
  std::optional<Saved> saved;

 private:
  void choose_sizes(const Analysis& a) {
    if (options_.block_size == 0) options_.block_size = a.block_size;
    if (a.rows % options_.block_size != 0)
      fail("block_size is {}, which does not divide the {} rows", options_.block_size, a.rows);
    if (options_.coarsest_rows == 0) options_.coarsest_rows = backend_->is_host() ? 100 : 300;
  }

  void choose_methods(bool hermitian) {
    const bool given = !owner_.prolongators_.empty(), has_modes = owner_.mode_count_ > 0;
    if (options_.coarsening == Coarsening::automatic) {
      // Smoothed aggregates lose the direction of a flow, and their coarse matrices turn unstable.
      options_.coarsening = hermitian   ? Coarsening::smoothed_aggregation
                            : has_modes ? Coarsening::aggregation
                                        : Coarsening::classical;
    }
    const bool unsmoothed =
        options_.coarsening == Coarsening::aggregation || options_.coarsening == Coarsening::pairwise;
    if (options_.cycle == Cycle::automatic) options_.cycle = unsmoothed && !given ? Cycle::k : Cycle::v;
    if (options_.smoother.kind == Smoother::automatic)
      options_.smoother.kind = hermitian ? Smoother::chebyshev : Smoother::jacobi;
    if (!options_.strength_threshold)
      options_.strength_threshold = !hermitian ? 0.4 : node_size() > 1 ? 0.1 : 0.2;
    if (!options_.aggressive_levels) options_.aggressive_levels = hermitian ? 0 : options_.max_levels;
    hermitian_ = hermitian;
  }

  [[nodiscard]] int node_size() const {
    return options_.coarsening == Coarsening::classical || !owner_.prolongators_.empty()
               ? 1
               : options_.block_size;
  }

  [[nodiscard]] Level<T> finest_level(const CheckedCsr<T>& a) const {
    return {Blocks<T>(a, reused_ ? reused_->nodes : a.blocks(node_size()), node_size()), by_row_norm()};
  }

  [[nodiscard]] bool by_row_norm() const { return options_.smoother.kind == Smoother::l1_jacobi; }

  void lap(double& phase) {
    backend_->synchronize();
    phase += watch_.lap();
  }

  /// Adds the level to the cycle, and replaces it by the next. False if it is the last.
  bool descend(Level<T>& level, std::size_t depth) {
    const std::size_t given = reused_ ? reused_->transfers.size() : owner_.prolongators_.size();

    if (level.unknowns() <= options_.coarsest_rows && depth >= given)
      return built.cycle->add_inverse(level), false;
    const double radius =
        built.cycle->add_level(level, owner_.cautious_ ? std::max(level.radius, 1.0) : known_radius_);
    if (saving_)
      saved->calibrations.push_back(known_radius_
                                        ? reused_->calibrations[depth]
                                        : Calibration<T>{level.left, level.right, level.radii, radius});
    lap(seconds_.cycle);
    if (std::cmp_equal(depth + 1, options_.max_levels) || (reused_ && depth == given)) return false;

    std::optional<Transfer> made;
    if (!reused_) {
      const std::optional<Prolongators<T>> p = depth < given ? supplied(depth) : coarsen(level, radius);
      lap(seconds_.interpolation);
      if (!p) return false;
      const Blocks<T>& test_space = p->for_restriction ? *p->for_restriction : p->p;
      GalerkinPatterns patterns(test_space, level.a, p->p);
      if (depth >= given && patterns.coarse.entries() * p->p.width * p->p.width > fill_limit()) return false;
      made = {patterns, p->p, patterns.restriction(test_space)};
      made->patterns.r.sources = {};
      // The restriction sums equations, which is only sound if they are of one scale.
      if (depth == 0 && divides_rows_) level.divide_columns_by_diagonal(made->r);
    }
    const Transfer& transfer = reused_ ? reused_->transfers[depth] : *made;
    Blocks<T> coarse_matrix = transfer.patterns.product(transfer.r, level.a, transfer.p);
    lap(seconds_.galerkin);
    if (saving_) saved->transfers.push_back(transfer);
    if (made) made->patterns.ap.columns = {};
    Level<T> coarse = level.next(std::move(coarse_matrix), transfer.r, by_row_norm());
    const bool fine_is_kept = std::exchange(known_radius_, recall(coarse, depth + 1)).has_value();
    if (fine_is_kept && known_radius_) {
      built.cycle->share_transfers(*owner_.built_.cycle);
    } else {
      built.cycle->add_transfers(level, transfer.p, transfer.r, coarse);
    }
    level = std::move(coarse);
    return true;
  }

  /// In an update, gives the level its old scales if they still fit, and then returns its spectral radius.
  std::optional<double> recall(Level<T>& level, std::size_t depth) const {
    const bool comparable = reused_ && depth < reused_->calibrations.size() && !owner_.cautious_ &&
                            options_.reduced_precision == owner_.built_.summary.options.reduced_precision;
    return comparable ? level.keep_if_close(reused_->calibrations[depth]) : std::nullopt;
  }

  /// On a mesh, no level or product has much more than twice the entries of the first. On a graph with no
  /// locality, they have many times more.
  [[nodiscard]] double fill_limit() const { return std::max(3.0 * finest_entries_, 1e5); }

  [[nodiscard]] Prolongators<T> supplied(std::size_t depth) const {
    return {Blocks<T>(CheckedCsr<T>(
        owner_.prolongators_[depth].template map<T>([&](const auto& array) { return array.on(backend_); })))};
  }

  /// Nothing, if the level will not shrink, or if the next would fill in.
  std::optional<Prolongators<T>> coarsen(const Level<T>& level, double radius) {
    if (!coarsener_) {
      const bool classical = options_.coarsening == Coarsening::classical;

      AmgOptions options = options_;
      if (!owner_.prolongators_.empty()) options.block_size = 1;
      coarsener_ = classical ? make_classical<T>(options)
                             : make_aggregation<T>(options, hermitian_, owner_.modes_.on(backend_),
                                                   owner_.mode_count_);
    }
    const Count coarse_unknowns = coarsener_->select(level);
    lap(seconds_.coarsening);
    if (coarse_unknowns == 0 || coarse_unknowns > 0.8 * level.unknowns()) return {};
    Prolongators<T> made = coarsener_->interpolate(level, radius);
    const double most = fill_limit() / (made.p.height * made.p.width),
                 bound = static_cast<double>(level.a.entries()) * made.p.longest_row;
    if (bound > most && bound > 1e7 && estimate_product_entries(level.a, made.p) > most) return {};
    return made;
  }

  const Hierarchy& owner_;
  BackendPtr backend_;
  bool saving_, hermitian_ = true, divides_rows_ = false;
  const Saved* reused_;
  Count finest_entries_;
  AmgOptions& options_ = built.summary.options;
  AmgSummary::Seconds& seconds_ = built.summary.seconds;
  std::unique_ptr<Coarsener<T>> coarsener_;
  std::optional<double> known_radius_;  ///< Of the current level, if it has kept its scales
  Stopwatch watch_;
};

template <class T>
Hierarchy<T>::Hierarchy(const LocalMatrix<T>& a, const AmgOptions& options, const AmgHints<T>& hints)
    : a_(a.share_matrix()), options_(options), smoother_(hints.smoother) {
  require_square("multigrid", a);
  check_ranges(options);
  if (smoother_) options_.reduced_precision = false;
  const BackendPtr backend = a.backend();
  if (hints.coordinates && hints.near_null_space)
    fail("multigrid takes coordinates or a near-null space, but not both");
  if (const LocalVector<T>* coordinates = hints.coordinates) {
    const int dimensions = coordinates->columns();
    if (dimensions < 2 || dimensions > 3 || coordinates->size() != a.rows()) {
      fail(
          "the coordinates are {} x {}, but must have 2 or 3 columns, and one value for each of the {} "
          "unknowns",
          coordinates->rows(), dimensions, a.rows());
    }
    if (options.block_size != 0 && options.block_size != dimensions)
      fail("block_size is {}, but the coordinates have {} dimensions", options.block_size, dimensions);
    require_finite("the coordinates", coordinates->array());
    options_.block_size = dimensions, mode_count_ = dimensions * (dimensions + 1) / 2;
    modes_ = {Count{a.rows()} * mode_count_, backend};
    backend->run(coordinates->rows(), kernels::RigidBodyModes<T>{coordinates->array().on(backend),
                                                                 coordinates->rows(), dimensions, modes_});
  } else if (const LocalVector<T>* vectors = hints.near_null_space) {
    if (vectors->rows() != a.rows() || vectors->columns() > kernels::max_block_size) {
      fail("the near-null space is {} x {}, but must have {} rows and at most {} columns", vectors->rows(),
           vectors->columns(), a.rows(), kernels::max_block_size);
    }
    require_finite("the near-null space", vectors->array());
    mode_count_ = vectors->columns(), modes_ = {vectors->size(), backend};
    backend->run(modes_.size(),
                 kernels::InterleaveModes<T>{vectors->array().on(backend), a.rows(), mode_count_, modes_});
  }
  if (mode_count_ > 0 && (options.coarsening == Coarsening::classical || !hints.prolongators.empty())) {
    fail(
        "coordinates and near-null spaces serve aggregation, not classical coarsening or given prolongators");
  }
  Index rows = a.rows();
  for (const LocalMatrix<T>* p : hints.prolongators) {
    if (p == nullptr || p->rows() != rows)
      fail("prolongator {} must have {} rows", prolongators_.size(), rows);
    prolongators_.push_back(
        p->to_csr().template map<T>([&](const auto& array) { return array.clone(backend); }));
    rows = p->cols();
  }
}

template <class T>
void Hierarchy<T>::build(const LocalMatrix<T>& a, bool saving, const Saved* reused) {
  const CheckedCsr<T> csr = a.checked_csr();
  require_square("multigrid", a);
  if (modes_.size() != Count{a.rows()} * mode_count_ ||
      (!prolongators_.empty() && prolongators_[0].rows != a.rows())) {
    fail("the matrix now has {} rows, which the hints to multigrid do not fit", a.rows());
  }
  static_cast<void>(a.survey());  // It refuses an entry that is not finite.
  Setup setup(*this, csr, a.analysis(), saving, reused);
  built_ = std::move(setup.built);
  built_.traits.version = ++builds_;
  if (built_.summary.levels.size() > 1) built_.traits.iterations = 25;
  built_.traits.faster = [cycle = built_.cycle](const T* x, const kernels::Epilogue<T>& out) {
    cycle->multiply(x, out, 1);
  };
  if (built_.cycle->suits_bundles()) {
    // A cycle on a bundle moves about three times the bytes of one on a vector.
    built_.traits.together =
        in_bundles<T>(3, built_.traits.faster,
                      [cycle = built_.cycle](FewColumns<T> columns) { cycle->multiply_bundle(columns); });
  }
  saved_ = std::move(setup.saved);
  matrix_version_ = a.version();
}

template <class T>
auto Hierarchy<T>::built() -> const Built& {
  if (matrix_version_ != a_->version()) build(*a_, saved_.has_value(), nullptr);
  return built_;
}

template <class T>
void Hierarchy<T>::update(const LocalMatrix<T>& a) {
  const Pattern before = saved_ ? saved_->scalars : Pattern(a_->checked_csr());
  const bool same = same_pattern(a.checked_csr(), before);
  // A move is no change of pattern, nor is a value that turns zero in a format that pads with zeros.
  const bool pads = a.format() == Format::dense || a.format() == Format::dia || a.format() == Format::bcsr ||
                    a.format() == Format::mcsr;
  const bool excused = a.rows() == before.rows && (pads || !same_place(*before.backend(), *a_->backend()));
  if (!same && !excused)
    fail("update needs the same pattern on the same backend; build a new Amg for this matrix");
  build(a, true, same && saved_ ? &*saved_ : nullptr);
  a_ = a.share_matrix();
}

template <class T>
bool Hierarchy<T>::promote() {
  if (cautious_) return false;
  // Full precision comes first, since it costs less convergence than a bound on the spectrum does.
  cautious_ = sizeof(Real<T>) == sizeof(float) || !built().summary.options.reduced_precision;
  options_.reduced_precision = false, matrix_version_ = 0;
  return true;
}

#define INSTANTIATE(T) template class Hierarchy<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
