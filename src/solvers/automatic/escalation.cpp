#include "krylith/solvers/automatic/escalation.hpp"

#include "krylith/base/operands.hpp"
#include "krylith/kernels/krylov/basis.hpp"
#include "krylith/solvers/automatic/inconsistency.hpp"
#include "krylith/solvers/krylov/traits.hpp"
#include "krylith/utils/stopwatch.hpp"

namespace krylith {
namespace {

/// Whether the methods that suit one suit the other.
bool are_alike(const Analysis& a, const Analysis& b) {
  const auto kind = [](const Analysis& m) {
    return std::tuple(m.pattern_hash, m.rows, m.symmetry == Symmetry::none, m.zero_diagonals > 0,
                      m.positive_diagonals > 0, m.negative_diagonals > 0, m.strongly_dominant_rows == m.rows);
  };
  return kind(a) == kind(b);
}

/// Whether y^T A x = x^T A y to rounding, for random x and y.
template <class T>
bool equals_its_transpose(const LocalMatrix<T>& a) {
  const Index n = a.rows();
  const Array<T> x(n, a.backend()), y(n, a.backend()), product(n, a.backend()), dots(4, a.backend());
  for (std::uint32_t side = 0; side < 2; ++side) {
    a.backend()->run(n, kernels::Scramble<T>{side, x});
    a.backend()->run(n, kernels::Scramble<T>{1 - side, y});
    a.backend()->run(n, kernels::Conjugate<T>{y});
    a.multiply(x.data(), {.y = product, .dot_with = y, .dots = dots.data() + 2 * side});
  }
  const std::vector<T> found = dots.to_vector();
  const double size = std::sqrt(std::abs(found[1]));
  return std::isnormal(size) && std::abs(found[0] - found[2]) <= 100 * kernels::epsilon<T> * size;
}

}  // namespace

template <class T>
Escalation<T>::Escalation(const LocalMatrix<T>& a, SolveOptions options, const AmgHints<T>& hints)
    : options_(std::move(options)), hints_(hints) {
  update(a);
  if (hints.coordinates) hints_.coordinates = &(hint_vectors_[0] = hints.coordinates->clone());
  if (hints.near_null_space) hints_.near_null_space = &(hint_vectors_[1] = hints.near_null_space->clone());
  for (const LocalMatrix<T>*& p : hints_.prolongators) p = p ? &hint_matrices_.emplace_back(p->clone()) : p;
}

template <class T>
void Escalation<T>::check_shape(const LocalMatrix<T>& a) const {
  if (options_.solver != Method::lsqr) require_square("every solver but lsqr", a);
}

template <class T>
void Escalation<T>::update(const LocalMatrix<T>& a) {
  check_shape(a);
  a_ = a.share_matrix();
}

template <class T>
void Escalation<T>::plan() {
  if (version_ == a_->version()) return;
  static_cast<void>(a_->survey());  // It refuses an entry that is not finite.
  Situation situation = situation_of(*a_, hints_);
  // A step that never gives up is no place to start on new values.
  if (backend_ != a_->backend() || !are_alike(situation.analysis, analysis_) ||
      (step_ > 0 && steps_[step_].patience.allowance == 0)) {
    runner_.reset();
    // One huge row could hide the asymmetry of all the others.
    if constexpr (is_complex<T>) {
      const Analysis& a = situation.analysis;
      situation.is_complex_symmetric = options_.solver == Method::automatic && a.symmetry == Symmetry::none &&
                                       a.largest_row < 1e4 * a.smallest_row && equals_its_transpose(*a_);
    }
    steps_ = make_plan(situation, options_), step_ = 0, accepts_rounding_ = false;
  }
  version_ = a_->version(), backend_ = a_->backend(), analysis_ = situation.analysis;
}

// Looking for a null vector costs another solve, so it waits for a sign that there is one.
template <class T>
bool Escalation<T>::may_be_singular(const Step& step) const {
  const Preconditioner used = step.options.preconditioner;
  return analysis_.has_constant_null_space() || used == Preconditioner::direct ||
         used == Preconditioner::ilut || used == Preconditioner::schur ||
         (used == Preconditioner::amg && analysis_.zero_sum_rows > analysis_.rows / 4);
}

template <class T>
bool Escalation<T>::has_no_solution(const Array<T>& b, const Step& step) const {
  return (analysis_.empty_rows > 0 && empty_rows_contradict(*a_, b, options_.iteration)) ||
         (may_be_singular(step) && null_vector_contradicts(*a_, b, step, hints_));
}

// Factors can make each row's residual as small as its own rounding, where other methods manage that only
// overall.
template <class T>
bool Escalation<T>::may_beat_rounding() const {
  return !accepts_rounding_ && analysis_.entries <= small_entries &&
         relative_tolerance<T>(options_.iteration) > 16 * kernels::epsilon<T>;
}

template <class T>
SolveResult Escalation<T>::climb(const Array<T>& b, const Array<T>& x, bool x_is_zero,
                                 const HeadStart<T>& head_start) {
  SolveResult result;
  bool is_indefinite = false;
  std::optional<double> backward_error;  // Set once rounding has stopped an attempt
  for (std::size_t tried = 0; tried < steps_.size(); ++tried, step_ = (step_ + 1) % steps_.size()) {
    const Step& step = steps_[step_];
    const auto [method, preconditioner] = std::pair(step.options.solver, step.options.preconditioner);
    if (is_indefinite && is_plain_cg(method)) continue;
    if (backward_error && preconditioner != Preconditioner::ilut && preconditioner != Preconditioner::direct)
      continue;
    if (!runner_) runner_.emplace(step, hints_);
    try {
      result = runner_->solve(*a_, b, x, x_is_zero && tried == 0, head_start, result);
    } catch (const OutOfMemory& error) {
      runner_.reset();
      if (tried == 0) throw;
      result.attempts.push_back({std::string(preconditioner_names[static_cast<int>(preconditioner)]),
                                 step.reason, error.what(), 0, result.relative_residual});
      continue;
    }
    if (result.status == Status::rounding_limit && may_beat_rounding()) {
      backward_error = result.backward_error;
    } else if (!has_failed(result.status) || steps_.size() == 1) {
      break;
    }
    runner_.reset();
    if (!backward_error && has_no_solution(b, step)) {
      result.status = Status::no_solution, result.attempts.back().outcome = to_string(result.status);
      break;
    }
    // With no hierarchy, only the matrix can be to blame. A dominant one is at worst singular.
    is_indefinite |= result.status == Status::breakdown && is_plain_cg(method) &&
                     preconditioner != Preconditioner::amg && analysis_.dominant_rows < analysis_.rows;
  }
  if (backward_error && has_failed(result.status)) result.status = Status::rounding_limit;
  accepts_rounding_ |= result.status == Status::rounding_limit;
  if (backward_error) result.backward_error = result.status == Status::rounding_limit ? *backward_error : 0;
  if (!result.converged() && step_ != 0) runner_.reset(), step_ = 0;
  return result;
}

template <class T>
SolveResult Escalation<T>::solve(const Array<T>& b, const Array<T>& x, bool x_is_zero,
                                 const HeadStart<T>& head_start) {
  Stopwatch watch;
  plan();
  SolveResult result = climb(b, x, x_is_zero, head_start);
  result.method.clear();
  for (const Attempt& attempt : result.attempts)
    result.method += (result.method.empty() ? "" : ", then ") + attempt.method;
  result.setup_seconds = watch.lap() - result.solve_seconds;
  return result;
}

#define INSTANTIATE(T) template class Escalation<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
