// Knyazev, "Toward the optimal preconditioned eigensolver", SIAM J. Sci. Comput. 23 (2001), with the
// orthogonal basis of Hetmaniuk and Lehoucq, J. Comput. Phys. 218 (2006).
#include <algorithm>

#include "krylith/base/columns.hpp"
#include "krylith/base/dense/arrays.hpp"
#include "krylith/base/vectors/updates.hpp"
#include "krylith/kernels/column.hpp"
#include "krylith/kernels/product.hpp"
#include "krylith/solvers/automatic/factory.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/eigen/checks.hpp"
#include "krylith/solvers/eigen/eigen.hpp"
#include "krylith/solvers/eigen/rayleigh_ritz.hpp"
#include "krylith/utils/stopwatch.hpp"

namespace krylith {

using namespace kernels;

namespace {

/// The basis S is [X P W]: the Ritz vectors, the directions that they came from, and preconditioned
/// residuals. Only pairs that have not converged have a P and a W. The largest eigenvalues are the smallest
/// of -A.
template <class T>
class Lobpcg {
 public:
  Lobpcg(const Operator<T>& a, const Operator<T>* b, const Operator<T>* m, bool m_is_automatic,
         const EigenOptions& options)
      : options_(options),
        m_is_automatic_(m_is_automatic),
        backend_(a.backend()),
        n_(a.rows()),
        width_(std::min<Count>(n_,
                               Count{options.count} + options.guard_vectors.value_or(2 + options.count / 5))),
        m_(prepared(m)),
        a_(prepared(&a)),
        b_(prepared(b)),
        s_(block(3 * width_)),
        as_(block(3 * width_)),
        bs_(b ? block(3 * width_) : s_),
        spare_(block(3 * width_)) {
    const auto* matrix = dynamic_cast<const LocalMatrix<T>*>(&a);
    if (matrix == nullptr) return;
    const Analysis analysis = matrix->analysis();
    has_empty_rows_ = analysis.empty_rows > 0 && analysis.largest_row < 1e8 * analysis.smallest_row;
    if (analysis.penalty_rows == 0 || options.largest) return;
    start_weights_ = LocalVector<Real<T>>(matrix->row_weights()).template clone<T>();
    start_weights_.scale(static_cast<Real<T>>(analysis.smallest_row));
  }

  [[nodiscard]] bool is_preconditioned() const { return m_ != nullptr; }

  EigenResult<T> run(const LocalVector<T>* guess) {
    EigenResult<T> result{.status = start(guess)};
    for (bool is_fresh = false; result.status == Status::iteration_limit;) {
      const std::vector<Index> moving = measure(is_fresh || result.iterations % 4 == 0);
      const double worst = *std::max_element(residuals_.begin(), residuals_.begin() + options_.count);
      const bool has_settled = moving.empty() || moving[0] >= options_.count;
      if (has_settled || result.iterations == options_.max_iterations || is_cancelled_) {
        // A X and B X are sums of earlier products, whose rounding errors add up.
        if (!std::exchange(is_fresh, true)) {
          multiply_basis(0, kept_);
          continue;
        }
        if (has_settled) result.status = worst <= tolerance_ ? Status::converged : Status::rounding_limit;
        if (!has_settled && is_cancelled_) result.status = Status::cancelled;
        break;
      }
      is_cancelled_ =
          options_.monitor && result.iterations > 0 && !options_.monitor(result.iterations, worst);
      if (is_cancelled_) continue;
      if (++result.iterations % 32 == 0) multiply_basis(0, kept_);
      // Multigrid was chosen for the diagonal's sign, but is no help on an indefinite matrix.
      if (m_is_automatic_ && values_[0] < -std::sqrt(epsilon<T>) * terms_[0][0].root()) m_ = nullptr;
      extend(moving);
      result.status = project(kept_ + std::ssize(moving), moving), is_fresh = false;
    }
    values_.resize(options_.count, NAN), residuals_.resize(options_.count, NAN);
    for (const double value : values_) result.values.push_back(value * sign_);
    result.residuals = residuals_;
    result.vectors = LocalVector<T>(columns(s_, 0, options_.count).values.clone(backend_), options_.count);
    return result;
  }

 private:
  using Small = SmallMatrix<InDouble<T>>;

  [[nodiscard]] MultiplyColumns<T> prepared(const Operator<T>* op) const {
    return op ? multiplier_of_columns(*op, op->prepare(Count{options_.max_iterations} * width_)) : nullptr;
  }
  [[nodiscard]] Array<T> block(Count count) const { return {count * n_, backend_}; }
  [[nodiscard]] T* column(const Array<T>& block, Count j) const { return block.data() + j * n_; }
  [[nodiscard]] Dense<T> columns(const Array<T>& block, Count first, Index count) const {
    return {n_, count, block.slice(first * n_, Count{count} * n_), Order::column_major};
  }

  void multiply(const MultiplyColumns<T>& op, const T* x, T* y, Count count, Real<T> factor = 1) const {
    Columns<T> products;
    for (Count j = 0; j < count; ++j) products.push_back({x + j * n_, {.y = y + j * n_, .alpha = factor}});
    op(products);
  }
  void multiply_basis(Index first, Index count) const {
    multiply(a_, column(s_, first), column(as_, first), count, sign_);
    if (b_) multiply(b_, column(s_, first), column(bs_, first), count);
  }

  /// Random vectors stand beside the guess, in case its columns are too few or dependent. They are not
  /// preconditioned, since multigrid would take out of them the null vectors that it has switched off.
  Status start(const LocalVector<T>* guess) {
    // In a small space, only more vectors than it has dimensions are sure to span it well.
    const Index guessed = guess ? std::min(guess->columns(), width_) : 0,
                count = (n_ < 2 * width_ ? 2 : 1) * width_;
    LocalVector<T> random(columns(s_, 0, count).values, count);
    const Real<T> size = 1 / std::sqrt(static_cast<Real<T>>(n_));
    fill_uniform(random, 1, -size, size);
    // A vector in the penalty rows would drown all other Ritz values in the rounding of its own.
    for (Index j = 0; j < count && start_weights_.size() > 0; ++j)
      backend_->run(n_, DiagonalProduct<T>{start_weights_, column(s_, j), {.y = column(s_, j)}});
    if (guess) guess->array().slice(0, Count{guessed} * n_).copy_to(column(s_, count), *backend_);
    multiply_basis(0, count + guessed);
    return project(count + guessed, {});
  }

  /// Leaves the residual vectors in `spare_`, and returns the pairs that have further to go.
  std::vector<Index> measure(bool with_terms) {
    const Array<double> values = Array<double>(values_).on(backend_);
    const auto norms_of = [&](const T* ax, const T* bx, const double* shifts) {
      const Array<Sums<Squares, 2>> sums(width_, backend_);
      for (Index j = 0, most = 64; j < width_; j += most) {
        backend_->run(
            n_, EigenResiduals<T>{std::min(most, width_ - j), n_, ax + Count{j} * n_, bx + Count{j} * n_,
                                  shifts + j, column(spare_, j), sums.data() + j});
      }
      return sums.to_vector();
    };
    if (with_terms) {
      // With random signs, the terms of A x no longer cancel. Their size says what rounding leaves of a
      // residual.
      T* terms = column(spare_, width_);
      backend_->run(Count{width_} * n_, ScrambleSigns<T>{s_, spare_});
      multiply(a_, spare_.data(), terms, width_);
      terms_ = norms_of(terms, terms, zeros<double>(width_, backend_).data());
    }
    const auto norms = norms_of(as_.data(), bs_.data(), values.data());
    // A vector that lies in empty rows has no terms of its own.
    const double spread = has_empty_rows_ ? std::max(-values_.front(), values_.back()) : 0;
    std::vector<Index> moving;
    residuals_.resize(width_), lengths_.resize(width_);
    for (Index j = 0; j < width_; ++j) {
      const double length = lengths_[j] = norms[j][0].root(),
                   size = std::abs(values_[j]) * norms[j][1].root();
      const double terms = std::max(terms_[j][0].root(), spread * norms[j][1].root()),
                   noise = epsilon<T> * terms;
      residuals_[j] = length == 0 ? 0 : length / (size <= noise ? terms : size);
      if (!(residuals_[j] <= tolerance_ || length <= 8 * noise)) moving.push_back(j);
    }
    return moving;
  }

  /// Appends W, orthogonal to X and P.
  void extend(const std::vector<Index>& moving) {
    const Index count = std::ssize(moving);
    for (Index k = 0; k < count; ++k) {
      const auto factor = static_cast<Real<T>>(1 / lengths_[moving[k]]);
      backend_->run(
          n_,
          Axpby<T>{factor, column(spare_, moving[k]), {}, m_ ? column(spare_, k) : column(s_, kept_ + k)});
    }
    if (m_) multiply(m_, spare_.data(), column(s_, kept_), count);
    const Dense<T> w = columns(s_, kept_, count),
                   overlaps = make_dense<T>(kept_, count, Order::column_major, backend_);
    multiply_add<T>(1, {columns(bs_, 0, kept_), Transpose::conjugate}, {w}, 0, overlaps);
    multiply_add<T>(-1, {columns(s_, 0, kept_)}, {overlaps}, 1, w);
    multiply_basis(kept_, count);
  }

  /// S^H times the image of S.
  [[nodiscard]] Small inner_products(const Array<T>& image, Index count) const {
    const Dense<T> products = make_dense<T>(count, count, Order::column_major, backend_);
    multiply_add<T>(1, {columns(s_, 0, count), Transpose::conjugate}, {columns(image, 0, count)}, 0,
                    products);
    Small fetched(count, count);
    std::ranges::copy(products.values.to_vector(), fetched.values.begin());
    return fetched;
  }

  /// Replaces the first `count` columns of S by the next X and P. Returns iteration_limit if all is well.
  Status project(Index count, const std::vector<Index>& moving) {
    const Small projected = inner_products(as_, count), gram = inner_products(bs_, count);
    const auto is_number = [](auto value) { return std::isfinite(std::abs(value)); };
    if (!std::ranges::all_of(projected.values, is_number) || !std::ranges::all_of(gram.values, is_number))
      return Status::not_finite;
    const auto ritz = rayleigh_ritz(projected, gram, width_, moving, epsilon<T>);
    if (!ritz) return Status::breakdown;
    values_ = ritz->values, kept_ = ritz->coefficients.cols;
    const std::vector<InDouble<T>>& found = ritz->coefficients.values;
    const Dense<T> coefficients{
        count, kept_, Array<T>(std::vector<T>(found.begin(), found.end())).on(backend_), Order::column_major};
    for (Array<T>* block : {&s_, &as_, &bs_}) {
      if (block == &bs_ && !b_) break;
      multiply_add<T>(1, {columns(*block, 0, count)}, {coefficients}, 0, columns(spare_, 0, kept_));
      std::swap(*block, spare_);
    }
    if (!b_) bs_ = s_;
    return Status::iteration_limit;
  }

  const EigenOptions& options_;
  bool m_is_automatic_, has_empty_rows_ = false;
  LocalVector<T> start_weights_;
  double tolerance_ = options_.tolerance.value_or(default_eigen_tolerance<T>);
  Real<T> sign_ = options_.largest ? -1 : 1;
  BackendPtr backend_;
  Index n_, width_, kept_ = 0;  ///< Rows; the columns of X; those of X and P
  MultiplyColumns<T> m_, a_, b_;
  Array<T> s_, as_, bs_, spare_;
  std::vector<double> values_, lengths_, residuals_;
  std::vector<Sums<Squares, 2>> terms_;
  bool is_cancelled_ = false;
};

template <class T>
std::shared_ptr<const Operator<T>> preconditioner_for(const Operator<T>& a, const EigenOptions& options,
                                                      const AmgHints<T>& hints) {
  const auto* matrix = dynamic_cast<const LocalMatrix<T>*>(&a);
  SolveOptions chosen = options.preconditioning;
  check_ranges(chosen);
  if (chosen.solver == Method::automatic) {
    if (chosen.preconditioner == Preconditioner::automatic) {
      const auto is_positive = [](const Analysis& m) {
        return m.negative_diagonals == 0 && m.zero_diagonals <= m.empty_rows;
      };
      const bool suits = matrix && !options.largest && is_positive(matrix->analysis());
      chosen.preconditioner = suits ? Preconditioner::amg : Preconditioner::none;
    }
    if (chosen.preconditioner == Preconditioner::none) return nullptr;
  }
  if (!matrix) fail("'preconditioning' needs a matrix; give this operator a preconditioner in EigenInputs");
  return make_preconditioner(*matrix, {.preconditioner = Preconditioner::inner, .inner = chosen}, hints);
}

}  // namespace

template <class T>
EigenResult<T> lobpcg(const Operator<T>& a, const EigenOptions& options, const EigenInputs<T>& inputs) {
  Stopwatch watch;
  check_eigenproblem("lobpcg", a, options);
  require_hermitian("lobpcg", "the matrix", a);
  if (options.count < 1 || options.count > a.rows())
    fail("count is {}, but must be from 1 to the {} rows", options.count, a.rows());
  if (const int guards = options.guard_vectors.value_or(0); guards < 0)
    fail("guard_vectors is {}, but may not be negative", guards);
  if (inputs.mass)
    require_like("the mass matrix", *inputs.mass, a),
        require_hermitian("lobpcg", "the mass matrix", *inputs.mass);
  if (inputs.preconditioner) require_like("the preconditioner", *inputs.preconditioner, a);
  const LocalVector<T>* guess = inputs.guess && inputs.guess->size() > 0 ? inputs.guess : nullptr;
  if (guess) check_guess(*guess, a);

  const auto made = inputs.preconditioner ? nullptr : preconditioner_for(a, options, inputs.hints);
  const Operator<T>* m = made ? made.get() : inputs.preconditioner;
  const bool is_automatic = made && options.preconditioning.preconditioner == Preconditioner::automatic;
  Lobpcg<T> solver(a, inputs.mass, m, is_automatic, options);
  const double setup_seconds = watch.lap();
  EigenResult<T> result = solver.run(guess);
  a.backend()->synchronize();
  result.method = solver.is_preconditioned() ? "lobpcg + " + m->name() : "lobpcg";
  result.setup_seconds = setup_seconds, result.solve_seconds = watch.lap();
  return result;
}

#define INSTANTIATE(T) \
  template EigenResult<T> lobpcg(const Operator<T>&, const EigenOptions&, const EigenInputs<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
