#include "krylith/solvers/many/block_start.hpp"

#include <algorithm>
#include <list>

#include "krylith/solvers/many/lockstep.hpp"
#include "krylith/utils/error.hpp"

namespace krylith {

using namespace kernels;

namespace {

constexpr std::size_t fewest_columns = 3;

/// The methods whose workspace is small enough to keep one for each column.
bool can_step_together(Method method, const IterationOptions& options) {
  using enum Method;
  if (options.on_iterate) return false;
  if (method == gmres || method == fgmres) return options.restart <= 10;
  return method == cg || method == fcg || method == cr || method == cocg || method == minres ||
         method == bicgstab || method == richardson;
}

}  // namespace

/// One column's method, from one check of its true residual to the next.
template <class T>
class BlockStart<T>::Track {
 public:
  /// What the tracks share.
  struct Shared {
    const KrylovDriver<T>& driver;
    Array<Real<T>> weights;
    Array<T> trial, residual;
  };

  Track(State& state, const Shared& shared, Lockstep<T>& lockstep, const Array<Progress>& progress)
      : method(shared.driver.make_method(lockstep.system_for(progress.data()))),
        state_(state),
        shared_(shared),
        iteration_(progress, state.b.size(), nullptr, false) {}

  /// False, here and below, if the column leaves the group.
  bool begin() {
    const auto b = norms_of(state_.b.data());
    b_plain_ = b[0].root(), b_weighted_ = b[1].root();
    if (b_plain_ == 0) return false;
    const auto& improve_guess = shared_.driver.improve_guess;
    if (improve_guess) improve_guess(state_.b.data(), state_.x.data());
    const bool from_zero = std::exchange(state_.x_is_zero, false) && !improve_guess;
    now_ = from_zero ? Residual{1, 1} : measure(state_.x);
    if (state_.progress.history.empty()) state_.progress.history = {now_.plain};
    iteration_.reset(shared_.driver.patience);
    return needs_more() && restart(from_zero ? state_.b : shared_.residual) && aim(0.99);
  }

  std::optional<Pause> review(const Progress& progress) {
    return iteration_.review(progress, options_, state_.progress);
  }

  /// Adds the method's correction to x, unless that would make it worse.
  bool settle(Pause pause) {
    if (pause == Pause::not_finite) return false;
    backend_->run(n_, DiagonalProduct<T>{{},
                                         method->correction(iteration_.steps()),
                                         {.y = shared_.trial, .alpha = T{scale_}, .b = state_.x}});
    const Residual before = std::exchange(now_, measure(shared_.trial));
    const bool was_stopped =
        pause == Pause::cancelled || state_.progress.iterations >= options_.max_iterations;
    if (!(now_.plain < before.plain || now_.worst < (was_stopped ? 1e4 : 1) * before.worst)) return false;
    shared_.trial.copy_to(state_.x.data(), *backend_);
    if (!needs_more() || (pause != Pause::target && pause != Pause::limit)) return false;
    // If only the weighted test failed, the method just has further to go.
    const bool is_sound = pause == Pause::target && now_.plain <= 2 * iteration_.residual();
    if (is_sound && iteration_.residual() > floor_ && method->resume()) return aim(0.8);
    const bool gains =
        pause == Pause::limit ? now_.plain < 0.99 * before.plain : now_.worst < 0.5 * before.worst;
    return gains && restart(shared_.residual) && aim(0.8);
  }

  const MethodPtr<T> method;

 private:
  /// Relative norms of a true residual: the plain one, and the larger of that and the weighted one.
  struct Residual {
    double plain, worst;
  };

  [[nodiscard]] Sums<Squares, 2> norms_of(const T* v) const {
    return reduce(backend_, n_, Norms<T>{v, shared_.weights});
  }

  [[nodiscard]] Residual measure(const Array<T>& x) const {
    shared_.driver.system().a(x.data(), {.y = shared_.residual, .alpha = T{-1}, .b = state_.b});
    const auto norms = norms_of(shared_.residual.data());
    const double plain = norms[0].root() / b_plain_;
    return {plain, std::max(plain, b_weighted_ == 0 ? 0 : norms[1].root() / b_weighted_)};
  }

  [[nodiscard]] double reduction_needed() const {
    return std::fmax(relative_tolerance<T>(options_) / now_.worst,
                     options_.absolute_tolerance / b_plain_ / now_.plain);
  }

  bool needs_more() {
    state_.is_solved = now_.worst == 0 || reduction_needed() >= 1;
    return !state_.is_solved && std::isfinite(now_.worst) &&
           state_.progress.iterations < options_.max_iterations;
  }

  bool restart(const Array<T>& residual) {
    const auto normalise = [&](double size) {
      scale_ = static_cast<Real<T>>(size);
      if (!std::isnormal(scale_) || !std::isnormal(1 / scale_)) return 0.0;
      return std::sqrt(reduce(
          backend_, n_, NormaliseResidual<T>{residual, state_.b, {}, 1 / scale_, method->residual()})[0]);
    };
    double norm = normalise(now_.plain * b_plain_);
    // The rounding error of a penalty row can be all that the true residual's norm showed.
    if (norm < 1e-3) norm = normalise(norm > 0 ? norm * scale_ : now_.worst * b_weighted_);
    if (norm == 0) return false;
    method->start(norm);
    iteration_.start(norm, scale_ / b_plain_);
    floor_ = method->precision() * iteration_.residual();
    return true;
  }

  bool aim(double margin) {
    const Count limit = Count{iteration_.steps()} + options_.max_iterations - state_.progress.iterations;
    iteration_.aim(std::max(floor_, iteration_.residual() * reduction_needed() * margin),
                   std::min<Count>(limit, method->cycle_length()));
    return true;
  }

  State& state_;
  const Shared& shared_;
  const IterationOptions& options_ = shared_.driver.options;
  const BackendPtr& backend_ = shared_.trial.backend();
  Index n_ = state_.b.size();
  Iteration iteration_;
  double b_plain_ = 0, b_weighted_ = 0, floor_ = 0;
  Residual now_{};
  Real<T> scale_ = 1;  ///< The true residual over the method's
};

template <class T>
BlockStart<T>::BlockStart(const LocalVector<T>& b, LocalVector<T>& x, bool x_is_zero) {
  for (Index j = 0; j < b.columns(); ++j)
    states_.push_back({b.column(j).array(), x.column(j).array(), x_is_zero});
}

template <class T>
bool BlockStart<T>::operator()(Index j, const KrylovDriver<T>& driver, SolveResult& result) {
  State& own = states_[j];
  // A first attempt takes over what the column did beside earlier ones; a later one adds to its own.
  if (result.history.empty()) {
    result.iterations = own.progress.iterations, result.history = std::move(own.progress.history);
  } else {
    own.is_solved = false;
  }
  const std::string method = driver.name();
  std::vector<State*> group;
  for (std::size_t k = j; k < states_.size() && group.size() < bundle_width<T>; ++k) {
    if (!states_[k].is_solved && states_[k].tried != method) group.push_back(&states_[k]);
  }
  if (!is_cancelled_ && group.size() >= fewest_columns && group[0] == &own) {
    for (State* state : group) state->tried = method;
    std::swap(own.progress, result);
    try {
      run(group, driver);
    } catch (const OutOfMemory&) {  // The driver has what one column at a time needs.
    }
    std::swap(own.progress, result);
  }
  if (is_cancelled_) result.status = Status::cancelled;
  const bool has_moved = !own.x_is_zero;
  own.x_is_zero = false;  // The driver is about to work on it.
  return has_moved;
}

template <class T>
void BlockStart<T>::run(const std::vector<State*>& states, const KrylovDriver<T>& driver) {
  if (!can_step_together(driver.method, driver.options) || driver.scales_rows()) return;
  const KrylovSystem<T>& system = driver.system();
  const Prepared<T> a = driver.a->prepare(0), m = driver.m ? driver.m->prepare(0) : Prepared<T>{};
  // These launches are not recorded. On a device, only work that is shared or long makes up for that.
  const bool affords_launches = system.backend->is_host() || (!system.m && system.n >= 1 << 16);
  if (!m.together && !(a.together && affords_launches)) return;

  Lockstep<T> lockstep(system, multiplier_of_columns(*driver.a, a),
                       driver.m ? multiplier_of_columns(*driver.m, m) : nullptr);
  const typename Track::Shared shared{
      driver, driver.options.weighted_test ? driver.a->row_weights() : Array<Real<T>>(), system.vector(),
      system.vector()};
  const Array<Progress> progress(std::ssize(states), system.backend);
  std::list<std::pair<Count, Track>> tracks;  // Each with its place in `progress`
  for (Count k = 0; k < progress.size(); ++k) {
    tracks.emplace_back(std::piecewise_construct, std::tuple(k),
                        std::forward_as_tuple(*states[k], shared, lockstep, progress.slice(k, 1)));
  }
  tracks.remove_if([](auto& track) { return !track.second.begin(); });
  while (!tracks.empty()) {
    std::vector<KrylovMethod<T>*> methods;
    for (const auto& [place, track] : tracks) methods.push_back(track.method.get());
    lockstep.iterate(methods);
    const std::vector<Progress> seen = progress.to_vector();
    std::vector<std::optional<Pause>> pauses(seen.size());
    for (auto& [place, track] : tracks) pauses[place] = track.review(seen[place]);
    is_cancelled_ = std::ranges::count(pauses, std::optional(Pause::cancelled)) > 0;
    tracks.remove_if([&](auto& track) {
      const std::optional<Pause> pause = is_cancelled_ ? Pause::cancelled : pauses[track.first];
      return pause && !track.second.settle(*pause);
    });
  }
}

#define INSTANTIATE(T) template class BlockStart<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
