#include "krylith/solvers/automatic/inconsistency.hpp"

#include "krylith/base/sparse_product.hpp"
#include "krylith/base/storage/survey.hpp"
#include "krylith/utils/error.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T>
bool exceeds_tolerance(double residual, const Array<T>& b, const IterationOptions& options) {
  const double relative = std::max(relative_tolerance<T>(options), 16 * epsilon<T>);
  return residual > std::max(relative * norm(b), options.absolute_tolerance);
}

/// A d = A y has a solution whatever y is, and y - d is then a null vector: zero, if there is no other.
template <class T>
bool turn_into_null_vector(const LocalMatrix<T>& a, Runner<T>& runner, LocalVector<T>& y) {
  LocalVector<T> product, d(a.rows(), T{}, a.backend());
  for (int round = 0; round < 8; ++round) {
    const auto inverse = static_cast<Real<T>>(1 / y.norm());
    if (!std::isnormal(inverse)) return false;
    y.scale(inverse);
    const auto squares = reduce(a.backend(), a.rows(),
                                MeasureCancellation<T>{a.checked_csr().layout(), a.survey()->weights, y});
    const double excess = guarded_ratio(std::sqrt(squares[0]), epsilon<T> * std::sqrt(squares[1]));
    if (excess <= 4) return true;
    // The rounding error of the product is not in the range, so the solve must stop short of it.
    runner.set_tolerance(std::max(1.5 / excess, 1e-5));
    a.apply(y, product), d.fill(T{});
    if (!std::isfinite(product.norm())) return false;
    if (runner.solve(a, product.array(), d.array(), true, nullptr, {}).relative_residual > 0.5) return false;
    y.add_scaled(T{-1}, d);
  }
  return false;
}

}  // namespace

template <class T>
bool empty_rows_contradict(const LocalMatrix<T>& a, const Array<T>& b, const IterationOptions& options) {
  const Array<T> y(b.size(), b.backend());
  b.backend()->run(b.size(), KeepEmptyRows<T>{a.checked_csr().layout(), b, y});
  return exceeds_tolerance(norm(y), b, options);
}

template <class T>
bool null_vector_contradicts(const LocalMatrix<T>& a, const Array<T>& b, Step step,
                             const AmgHints<T>& hints) try {
  const IterationOptions wanted = step.options.iteration;
  IterationOptions& search = step.options.iteration;
  search.absolute_tolerance = 0, search.weighted_test = true, search.monitor = nullptr,
  search.on_iterate = nullptr;
  const LocalMatrix<T> adjoint = transpose(a, Transpose::conjugate);
  Runner<T> runner(step, hints);
  const LocalVector<T> right_side(b);
  LocalVector<T> y = right_side.clone();
  if (!turn_into_null_vector(adjoint, runner, y)) return false;
  const T overlap = y.dot(right_side);
  if (!exceeds_tolerance(std::abs(overlap), b, wanted)) return false;
  // In an ill-conditioned system, the error of y alone can overlap b that much. It does not come out the same
  // twice.
  y.add_scaled(static_cast<Real<T>>(-0.01 / norm(b)), right_side);
  return turn_into_null_vector(adjoint, runner, y) &&
         std::abs(y.dot(right_side) - overlap) < 0.05 * std::abs(overlap);
} catch (const OutOfMemory&) {
  return false;
}

#define INSTANTIATE(T)                                                                                  \
  template bool empty_rows_contradict(const LocalMatrix<T>&, const Array<T>&, const IterationOptions&); \
  template bool null_vector_contradicts(const LocalMatrix<T>&, const Array<T>&, Step, const AmgHints<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
