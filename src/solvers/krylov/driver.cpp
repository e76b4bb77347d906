#include "krylith/solvers/krylov/driver.hpp"

#include <algorithm>

#include "krylith/base/operands.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/krylov/traits.hpp"
#include "krylith/utils/stopwatch.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
void check_inputs(Method method, const Operator<T>& a, const Operator<T>* m,
                  const IterationOptions& options) {
  check_ranges(options);
  if (method != Method::lsqr) require_square("this solver", a);
  if (m != nullptr && (m->rows() != a.cols() || m->cols() != a.cols())) {
    fail("the preconditioner is {} x {}, but the matrix is {} x {}", m->rows(), m->cols(), a.rows(),
         a.cols());
  }
  if (options.damping == 0) fail("damping is 0, but must be more");
  if (options.largest_eigenvalue == 0) fail("largest_eigenvalue is 0, but must be more");
  if (options.smallest_eigenvalue.value_or(0) > options.largest_eigenvalue.value_or(HUGE_VAL))
    fail("smallest_eigenvalue is {}, which is above largest_eigenvalue",
         options.smallest_eigenvalue.value_or(0));
}

/// Whether the options hold numbers that depend on the size of the matrix's entries.
bool is_tied_to_scale(Method method, const IterationOptions& options) {
  return method == Method::chebyshev ? options.smallest_eigenvalue || options.largest_eigenvalue
                                     : method == Method::richardson && options.damping != 1;
}

/// Stands in for a preconditioner where the squares of a matrix's entries would overflow or underflow.
template <class T>
Array<T> scaling_if_extreme(const Array<Real<T>>& weights, bool in_single_precision) {
  const Real<T> typical = weights.empty() ? 1 : power_of_two_near<T>(weights.get(weights.size() / 2));
  const int range = in_single_precision ? std::numeric_limits<float>::max_exponent
                                        : std::numeric_limits<Real<T>>::max_exponent;
  if (std::abs(std::ilogb(typical)) < range / 6) return {};
  Array<T> factors(weights.size(), weights.backend());
  fill<T>(factors, typical);
  return factors;
}

}  // namespace

/// One solve. The method improves `current` by corrections; x always holds the best iterate that was checked.
template <class T>
class KrylovDriver<T>::Solve {
 public:
  Solve(KrylovDriver& driver, const Array<T>& b, const Array<T>& x) : driver_(driver), b_(b), x_(x) {}

  /// Counts on from the iterations of an earlier attempt.
  SolveResult run(bool x_is_zero, SolveResult earlier) {
    const auto b_norms = norms_of(b_);
    b_plain_ = b_norms[0].root(), b_weighted_ = b_norms[1].root();
    if (!std::isfinite(b_plain_)) require_finite("b", b_);
    if (b_plain_ == 0) {
      fill(x_);
      return {.status = Status::converged, .history = {0}};
    }
    if (!x_is_zero && !std::isfinite(norms_of(x_)[0].root())) require_finite("the initial guess x", x_);
    if (driver_.improve_guess) driver_.improve_guess(b_.data(), x_.data()), x_is_zero = false;
    x_.copy_to(work_.current.data(), backend_);
    iteration_.reset(driver_.patience);
    if (x_is_zero) b_.copy_to(work_.residual.data(), backend_);
    best_ = now_ = x_is_zero && !adjoint_.multiply ? relative(b_norms) : measure();

    result_ = std::move(earlier);
    is_first_attempt_ = result_.history.empty();
    if (is_first_attempt_) result_.history = {own(now_)};
    result_.status = iterate();
    result_.relative_residual = best_.plain, result_.weighted_residual = best_.weighted;
    if (adjoint_.multiply) result_.normal_residual = best_.normal;
    return std::move(result_);
  }

 private:
  /// Relative norms of a true residual.
  struct Residual {
    double plain, weighted;
    double normal = HUGE_VAL;  ///< |A^H r| / (|A| |r|), which only LSQR measures
    [[nodiscard]] double worst() const { return plain < weighted || std::isnan(weighted) ? weighted : plain; }
  };

  /// The norm that the method works in.
  [[nodiscard]] double own(Residual norms) const {
    return work_.key.scales_rows ? norms.weighted : norms.plain;
  }

  /// The options, with a monitor that first shows the iterate.
  IterationOptions showing_iterates() {
    IterationOptions watched = options_;
    watched.monitor = [this, x = Array<T>(x_.size(), x_.backend())](int iterations, double residual) {
      work_.current.copy_to(x.data(), backend_);
      add_correction(x);
      options_.on_iterate(x.data());
      return !options_.monitor || options_.monitor(iterations, residual);
    };
    return watched;
  }

  void add_correction(const Array<T>& x) {
    backend_.run(x.size(), Axpby<T>{T{scale_}, work_.method->correction(iteration_.steps()), T{1}, x});
  }

  Status iterate() {
    const auto watched = options_.on_iterate ? std::optional(showing_iterates()) : std::nullopt;
    Pause pause = result_.status == Status::cancelled ? Pause::cancelled : Pause::target;
    double target = 0;
    for (bool first = true;; first = false) {
      if (!std::isfinite(now_.worst())) return Status::not_finite;
      if (reduction_needed() >= 1) return keep_current(Status::converged);
      if (now_.normal <= relative_tolerance<T>(options_)) return keep_current(Status::least_squares);
      if (pause == Pause::cancelled) return keep_current(Status::cancelled);
      if (result_.iterations >= options_.max_iterations) return keep_current(Status::iteration_limit);
      if (pause == Pause::stalled) return give_up(Status::stagnation);
      if (pause == Pause::breakdown && is_plain_cg(driver_.method)) return give_up(Status::breakdown);

      // If only the weighted test failed, the method is sound and just has further to go.
      const bool drifted = !first && own(now_) > 2 * iteration_.residual();
      const bool resumed = !first && pause == Pause::target && !drifted && iteration_.residual() > floor_ &&
                           iteration_.residual() <= 1.01 * target && work_.method->resume();
      if (!resumed && !restart(pause)) {
        return give_up(pause == Pause::breakdown ? Status::breakdown : Status::stagnation,
                       drifted && pause == Pause::target);
      }
      target = std::max(floor_, iteration_.residual() * reduction_needed() * (first ? 0.99 : 0.8));
      const Count limit = Count{iteration_.steps()} + options_.max_iterations - result_.iterations;
      pause = iteration_.run(target, std::min<Count>(limit, work_.method->cycle_length()),
                             watched ? *watched : options_, result_);
      if (pause == Pause::not_finite) return Status::not_finite;

      add_correction(work_.current);
      now_ = measure();
      x_is_current_ = false;
      // Near a least-squares solution, rounding is all that changes |r|.
      if (now_.worst() < best_.worst() || now_.normal < best_.normal) save_current();
    }
  }

  /// Starts the method on the true residual. False if that has stopped falling.
  bool restart(Pause after) {
    const double b_norm = own({b_plain_, b_weighted_});
    const auto normalise = [&](double size) {
      scale_ = power_of_two_near<T>(size);
      return std::sqrt(reduce(b_.backend(), b_.size(),
                              NormaliseResidual<T>{work_.residual, b_, work_.row_scales, 1 / scale_,
                                                   work_.method->residual()})[0]);
    };
    double norm = normalise(own(now_) * b_norm);
    // The rounding error of a penalty row can be all that the true residual's norm showed.
    if (norm < 1e-3 && now_.weighted > 0) {
      norm = normalise(norm > 0 ? norm * scale_ : now_.weighted * b_weighted_);
    }
    const double start = norm * (scale_ / b_norm);
    // A full cycle of GMRES may creep and still get there; a method that stopped by itself must gain more.
    const bool gained = start < (after == Pause::limit ? 0.9999 : 0.5) * lowest_start_ ||
                        now_.worst() < 0.5 * lowest_worst_ || now_.normal < 0.5 * lowest_normal_;
    idle_restarts_ = gained ? 0 : idle_restarts_ + 1;
    if (norm == 0 || idle_restarts_ == 3) return false;
    lowest_start_ = std::min(lowest_start_, start), lowest_worst_ = std::min(lowest_worst_, now_.worst());
    lowest_normal_ = std::min(lowest_normal_, now_.normal);
    floor_ = work_.method->precision() * start;
    work_.method->start(norm);
    iteration_.start(norm, scale_ / b_norm);
    return true;
  }

  /// The factor by which the current residual must still shrink.
  [[nodiscard]] double reduction_needed() const {
    if (now_.worst() == 0) return 1;
    return std::fmax(relative_tolerance<T>(options_) / now_.worst(),
                     options_.absolute_tolerance / b_plain_ / now_.plain);
  }

  /// The last iterate is what a caller who stops early expects, unless the method has run away, or has
  /// lost what an earlier attempt gained.
  Status keep_current(Status status) {
    const bool ran_away = status != Status::converged && !adjoint_.multiply &&
                          now_.worst() > (is_first_attempt_ ? 1e4 : 1) * best_.worst();
    if (!x_is_current_ && !ran_away) save_current();
    return status;
  }

  void save_current() {
    work_.current.copy_to(x_.data(), backend_);
    best_ = now_, x_is_current_ = true;
  }

  /// Blames rounding if the backward error is at its level, or without W, if the recurrence lost touch.
  Status give_up(Status status, bool drifted = false) {
    if (b_weighted_ == 0 && !adjoint_.multiply) return drifted ? Status::rounding_limit : status;
    const double x_norm = norms_of(x_)[0].root();
    const double error = adjoint_.multiply ? std::min(best_.normal, 1.0) * best_.plain : best_.worst();
    const double backward_error = adjoint_.multiply ? error / (adjoint_.norm * x_norm / b_plain_ + 1)
                                                    : best_.weighted / (x_norm / b_weighted_ + 1);
    // Without a solution, x can grow until any residual looks like rounding.
    if (backward_error > 100 * epsilon<T> || error > 0.01) return status;
    result_.backward_error = backward_error;
    return Status::rounding_limit;
  }

  [[nodiscard]] Sums<Squares, 2> norms_of(const Array<T>& v) const {
    return reduce(v.backend(), v.size(),
                  Norms<T>{v, options_.weighted_test ? driver_.weights_.data() : nullptr});
  }
  [[nodiscard]] Residual relative(const Sums<Squares, 2>& norms) const {
    return {norms[0].root() / b_plain_, b_weighted_ == 0 ? 0 : norms[1].root() / b_weighted_};
  }
  Residual measure() {
    driver_.a->multiply_exactly(work_.current.data(), {.y = work_.residual, .alpha = T{-1}, .b = b_});
    const auto norms = norms_of(work_.residual);
    Residual measured = relative(norms);
    if (adjoint_.multiply) {
      // Scaled first, since the product has the size of both |A| and |r|.
      const Real<T> size = power_of_two_near<T>(norms[0].root());
      const Array<T> unit = work_.spare.slice(0, b_.size()),
                     normal = work_.spare.slice(work_.system.stride(), x_.size());
      backend_.run(b_.size(), Axpby<T>{T{1 / size}, work_.residual, T{}, unit});
      adjoint_.multiply(unit.data(), {.y = normal});
      const double product = norm(normal);
      measured.normal = product == 0 ? 0 : product / adjoint_.norm / (norms[0].root() / size);
    }
    return measured;
  }

  KrylovDriver& driver_;
  const Array<T>&b_, &x_;
  const IterationOptions& options_ = driver_.options;
  Workspace& work_ = *driver_.work_;
  Iteration& iteration_ = *work_.iteration;
  const Adjoint<T>& adjoint_ = work_.set_up.adjoint;
  Backend& backend_ = *work_.key.backend;

  SolveResult result_;
  double b_plain_ = 0, b_weighted_ = 0;
  Residual now_{}, best_{};
  bool x_is_current_ = true, is_first_attempt_ = true;
  Real<T> scale_ = 1;  ///< The true residual over the method's
  double floor_ = 0;   ///< Below this, the method's recurrence says nothing of the true residual
  double lowest_start_ = HUGE_VAL, lowest_worst_ = HUGE_VAL, lowest_normal_ = HUGE_VAL;
  int idle_restarts_ = 0;
};

template <class T>
KrylovDriver<T>::KrylovDriver(Method method, std::shared_ptr<const Operator<T>> a,
                              std::shared_ptr<const Operator<T>> m, IterationOptions options,
                              MethodInputs<T> inputs)
    : method(method),
      a(std::move(a)),
      m(std::move(m)),
      options(std::move(options)),
      inputs_(std::move(inputs)) {
  if (method == Method::automatic) fail("a Krylov solver needs a method; solve() picks one by itself");
  check_inputs(method, *this->a, this->m.get(), this->options);
}

template <class T>
std::string KrylovDriver<T>::name() const {
  const bool nested = m && m->name().find(' ') != std::string::npos;
  return m ? fmt::format(fmt::runtime(nested ? "{} + ({})" : "{} + {}"), to_string(method), m->name())
           : std::string(to_string(method));
}

template <class T>
void KrylovDriver<T>::set_up() {
  check_inputs(method, *a, m.get(), options);
  const BackendPtr backend = a->backend();
  if (m) require_same_place("the preconditioner", *m->backend(), "the matrix", *backend);
  weights_ = a->row_weights();
  const Index n = a->rows();
  // First, so that what its set-up needs is free again before the matrix gets a second layout.
  const Prepared<T> preconditioner = m ? m->prepare(options.max_iterations) : Prepared<T>{.recordable = true};
  const Prepared<T> matrix = a->prepare(std::min<Count>(options.max_iterations, preconditioner.iterations));
  const bool scales_rows =
      options.scale_rows == true && options.weighted_test && !weights_.empty() && may_scale_rows(method);
  const Key key{backend.get(),
                n,
                matrix.version,
                preconditioner.version,
                inputs_.adjoint ? inputs_.adjoint->prepare(0).version : 0,
                built_in_options<T>(method, options),
                scales_rows};
  if (work_ && work_->key == key) return;

  work_.reset();
  const Array<Progress> progress(1, backend);
  auto work = std::make_unique<Workspace>(Workspace{key, {a->cols(), backend}, {n, backend}});
  if (!m && !scales_rows && method != Method::lsqr && !is_tied_to_scale(method, options))
    work->factors = scaling_if_extreme<T>(weights_, options.compressed_basis == true);
  work->system = {backend,
                  n,
                  multiplier(a, matrix),
                  m && !preconditioner.diagonal ? multiplier(m, preconditioner) : nullptr,
                  m ? preconditioner.diagonal : work->factors.data(),
                  method == Method::fgmres || method == Method::fcg || preconditioner.varies,
                  progress.data()};
  if (scales_rows) scale_rows(weights_, *work);
  if (method == Method::lsqr) work->spare = {work->system.stride() + a->cols(), backend};
  work->set_up = set_up_method(method, *a, work->system, options, inputs_);
  work->method = work->set_up.make(work->system);
  work->iteration.emplace(
      progress, n, [recurrence = work->method.get()] { recurrence->iterate(); },
      matrix.recordable && preconditioner.recordable && work->set_up.adjoint.recordable);
  work_ = std::move(work);
}

template <class T>
void KrylovDriver<T>::scale_rows(const Array<Real<T>>& weights, Workspace& work) {
  KrylovSystem<T>& system = work.system;
  const Array<T> left = work.row_scales = system.vector(), right = work.factors = system.vector();
  const Array<T> between = system.vector();
  system.run(MakeRowScales<T>{weights, system.factors, left, right});
  system.a = [=, a = system.a](const T* x, const Epilogue<T>& out) {
    a(x, {.y = between});
    between.backend()->run(between.size(), DiagonalProduct<T>{left, between, out});
  };
  if (system.factors) system.factors = right.data();
  if (!system.m) return;
  system.m = [=, m = system.m](const T* x, const Epilogue<T>& out) {
    between.backend()->run(between.size(), DiagonalProduct<T>{right, x, {.y = between}});
    m(between.data(), out);
  };
}

template <class T>
SolveResult KrylovDriver<T>::solve(const Array<T>& b, const Array<T>& x, bool x_is_zero,
                                   const HeadStart<T>& head_start, SolveResult earlier) {
  Stopwatch watch;
  set_up();
  const double setup_seconds = watch.lap();
  if (head_start && head_start(*this, earlier)) x_is_zero = false;
  SolveResult result = Solve(*this, b, x).run(x_is_zero, std::move(earlier));
  while (has_failed(result.status) && patience.allowance == 0 && m && m->strengthen()) {
    set_up();
    result = Solve(*this, b, x).run(false, std::move(result));
  }
  x.backend()->synchronize();
  result.method = name();
  result.setup_seconds += setup_seconds, result.solve_seconds += watch.lap();
  return result;
}

#define INSTANTIATE(T) template class KrylovDriver<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
