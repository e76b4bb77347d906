#include "krylith/solvers/automatic/runner.hpp"

#include "krylith/base/storage/survey.hpp"
#include "krylith/utils/stopwatch.hpp"

namespace krylith {
namespace {

/// About what a set-up of multigrid or ILU costs, in its own iterations.
constexpr double set_up_cost = 20;

bool is_costly(Preconditioner preconditioner) {
  using enum Preconditioner;
  constexpr std::array cheap = {none,          jacobi,   block_jacobi, chebyshev, neumann,
                                inner,         variable, gauss_seidel, sgs,       multicolor_gauss_seidel,
                                multicolor_sgs};
  return std::ranges::count(cheap, preconditioner) == 0;
}

/// A preconditioner as it was when it was prepared, whatever has become of its matrix.
template <class T>
class Kept final : public Operator<T> {
 public:
  Kept(const Operator<T>& a, std::string name, Prepared<T> prepared)
      : n_(a.cols()), backend_(a.backend()), name_(std::move(name)), prepared_(std::move(prepared)) {}

  [[nodiscard]] Index rows() const override { return n_; }
  [[nodiscard]] Index cols() const override { return n_; }
  [[nodiscard]] BackendPtr backend() const override { return backend_; }
  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] OperatorPtr<T> share() const override { return std::make_shared<Kept>(*this); }
  [[nodiscard]] Prepared<T> prepare(Count /*products*/) const override { return prepared_; }
  void multiply(const T* x, const kernels::Epilogue<T>& out) const override { prepared_.faster(x, out); }

 private:
  Index n_;
  BackendPtr backend_;
  std::string name_;
  Prepared<T> prepared_;
};

}  // namespace

template <class T>
int Runner<T>::usual_iterations() const {
  const double needed = -std::log(std::clamp(relative_tolerance<T>(options_->iteration), 1e-16, 1.0));
  return static_cast<int>(std::min(needed / fresh_rate_, 1e6)) + 4;
}

template <class T>
auto Runner<T>::decide(const LocalMatrix<T>& a) const -> SetUp {
  if (!driver_) return SetUp::fresh;
  if (a.version() == built_version_) return SetUp::kept;
  if (!is_costly(options_->preconditioner) || a.analysis().pattern_hash != pattern_) return SetUp::fresh;
  // Keeping it is like renting: it is time to buy once the rent has added up to the price.
  const bool worth_trying = set_ups_ % (1 << losses_) == 0;
  const bool can_afford_failure =
      fresh_rate_ > 0 && 4 * usual_iterations() <= options_->iteration.max_iterations;
  if (can_afford_failure && wasted_ < set_up_cost && worth_trying) return SetUp::kept;
  return options_->preconditioner == Preconditioner::amg && !refresh_is_poor_ ? SetUp::refreshed
                                                                              : SetUp::fresh;
}

template <class T>
void Runner<T>::set_up(const LocalMatrix<T>& a, SetUp how) {
  if (how == SetUp::kept && a.version() == version_) return;
  driver_.reset();
  if (how != SetUp::kept) {
    prepared_ = {}, wasted_ = 0, ++set_ups_;
    const auto source = matrix_to_precondition(a, *options_);
    // The first update is a full set-up, and it would compare patterns with arrays that may be gone.
    if (how == SetUp::fresh || !std::exchange(is_refreshable_, true)) {
      is_refreshable_ = how == SetUp::refreshed;
      m_.reset();
      m_ = make_preconditioner(*source, *options_, hints_);
    }
    if (how == SetUp::refreshed) static_cast<Amg<T>&>(*m_).update(*source);
    if (m_) prepared_ = m_->prepare(options_->iteration.max_iterations);
    built_version_ = a.version();
    pattern_ = a.analysis().pattern_hash;
  }
  const bool is_old = built_version_ != a.version();
  MethodInputs<T> inputs;
  if (options_->solver == Method::deflated_cg && hints_.near_null_space)
    inputs.deflation = LocalVector<T>(hints_.near_null_space->array(), hints_.near_null_space->columns());
  driver_.emplace(options_->solver, a.share(),
                  is_old ? std::make_shared<Kept<T>>(a, m_->name(), prepared_) : m_, options_->iteration,
                  std::move(inputs));
  driver_->patience = step_.patience;
  if (is_old) driver_->patience = {usual_iterations(), usual_iterations() + static_cast<int>(set_up_cost)};
  if (const Analysis analysis = a.analysis();
      options_->solver != Method::lsqr &&
      (analysis.symmetry == Symmetry::dirichlet || analysis.penalty_rows > 0)) {
    driver_->improve_guess = [matrix = a.share_matrix()](const T* b, T* x) {
      matrix->backend()->run(matrix->rows(), kernels::SolveFixedRows<T>{matrix->checked_csr().layout(),
                                                                        matrix->survey()->kinds, b, x});
    };
  }
  version_ = a.version();
}

template <class T>
void Runner<T>::review(SetUp how, bool failed, int iterations, double reduction) {
  const double gained = reduction > 0 ? std::max(-std::log(reduction), 0.0) : 0;
  if (built_version_ != version_) {
    losses_ = failed && wasted_ == 0 ? std::min(losses_ + 1, 4) : 0;
    wasted_ = failed ? HUGE_VAL : wasted_ + std::max(iterations - gained / fresh_rate_, 0.01);
  } else if (how == SetUp::refreshed) {
    refresh_is_poor_ = failed || (fresh_rate_ > 0 && iterations - gained / fresh_rate_ > set_up_cost / 2);
  } else if (!failed && iterations > 0 && (how == SetUp::fresh || fresh_rate_ == 0)) {
    fresh_rate_ = gained / iterations, refresh_is_poor_ = false;
  }
}

template <class T>
SolveResult Runner<T>::solve(const LocalMatrix<T>& a, const Array<T>& b, const Array<T>& x, bool x_is_zero,
                             const HeadStart<T>& head_start, SolveResult result) {
  for (bool again = true; again; x_is_zero = false) {
    const SetUp how = decide(a);
    Stopwatch watch;
    set_up(a, how);
    result.setup_seconds += watch.lap();
    const int before = result.iterations;
    const std::size_t first = result.history.size();
    result = driver_->solve(b, x, x_is_zero, head_start, std::move(result));

    const bool failed = has_failed(result.status), is_old = built_version_ != version_;
    const int iterations = result.iterations - before;
    review(how, failed, iterations, iterations > 0 ? result.history.back() / result.history[first] : 1);
    result.attempts.push_back({result.method,
                               is_old ? "the set-up for earlier values may still serve" : step_.reason,
                               std::string(to_string(result.status)), iterations, result.relative_residual});
    result.set_up = how;
    again = failed && (is_old || how == SetUp::refreshed);
    if (again) built_version_ = 0, wasted_ = HUGE_VAL;
  }
  result.chosen = options_;
  result.multigrid.reset();
  if (options_->preconditioner == Preconditioner::amg) {
    if (built_version_ == version_) summary_ = static_cast<Amg<T>&>(*m_).summary();
    result.multigrid = summary_;
  }
  return result;
}

#define INSTANTIATE(T) template class Runner<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
