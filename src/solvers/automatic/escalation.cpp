#include "krylith/solvers/automatic/escalation.hpp"

#include "krylith/base/operands.hpp"
#include "krylith/solvers/automatic/inconsistency.hpp"
#include "krylith/utils/stopwatch.hpp"

namespace krylith {
namespace {

/// Whether the methods that suit one suit the other.
bool are_alike(const Analysis& a, const Analysis& b) {
  const auto kind = [](const Analysis& m) {
    return std::tuple(m.rows, m.symmetry == Symmetry::none, m.zero_diagonals > 0, m.positive_diagonals > 0,
                      m.negative_diagonals > 0, m.strongly_dominant_rows == m.rows);
  };
  return kind(a) == kind(b);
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
void Escalation<T>::update(const LocalMatrix<T>& a) {
  require_square("solve", a);
  a_ = a.share_matrix();
}

template <class T>
void Escalation<T>::plan() {
  if (version_ == a_->version()) return;
  static_cast<void>(a_->survey());  // It refuses an entry that is not finite.
  const Situation situation = situation_of(*a_, hints_);
  if (backend_ != a_->backend() || !are_alike(situation.analysis, analysis_)) {
    runner_.reset();
    steps_ = make_plan(situation, options_), step_ = 0;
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
SolveResult Escalation<T>::climb(const Array<T>& b, const Array<T>& x, bool x_is_zero) {
  SolveResult result;
  bool is_indefinite = false;
  for (std::size_t tried = 0; tried < steps_.size(); ++tried, step_ = (step_ + 1) % steps_.size()) {
    const Step& step = steps_[step_];
    if (is_indefinite && step.options.solver == Method::cg) continue;
    if (!runner_) runner_.emplace(step, hints_);
    try {
      result = runner_->solve(*a_, b, x, x_is_zero && tried == 0, result);
    } catch (const OutOfMemory& error) {
      runner_.reset();
      if (tried == 0) throw;
      result.attempts.push_back(
          {std::string(preconditioner_names[static_cast<int>(step.options.preconditioner)]), step.reason,
           error.what(), 0, result.relative_residual});
      continue;
    }
    if (!has_failed(result.status) || steps_.size() == 1) break;
    runner_.reset();
    if ((analysis_.empty_rows > 0 && empty_rows_contradict(*a_, b, options_.iteration)) ||
        (may_be_singular(step) && null_vector_contradicts(*a_, b, step, hints_))) {
      result.status = Status::no_solution, result.attempts.back().outcome = to_string(result.status);
      break;
    }
    // With no hierarchy, only the matrix can be to blame. A dominant one is at worst singular.
    is_indefinite |= result.status == Status::breakdown && step.options.solver == Method::cg &&
                     step.options.preconditioner != Preconditioner::amg &&
                     analysis_.dominant_rows < analysis_.rows;
  }
  if (!result.converged() && step_ != 0) runner_.reset(), step_ = 0;
  return result;
}

template <class T>
SolveResult Escalation<T>::solve(const Array<T>& b, const Array<T>& x, bool x_is_zero) {
  Stopwatch watch;
  plan();
  SolveResult result = climb(b, x, x_is_zero);
  result.method.clear();
  for (const Attempt& attempt : result.attempts)
    result.method += (result.method.empty() ? "" : ", then ") + attempt.method;
  result.setup_seconds = watch.lap() - result.solve_seconds;
  return result;
}

#define INSTANTIATE(T) template class Escalation<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
