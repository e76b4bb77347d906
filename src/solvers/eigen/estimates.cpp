// The power method, and the ends of a spectrum by Lanczos's.
#include <algorithm>

#include "krylith/base/vectors/updates.hpp"
#include "krylith/kernels/epilogue.hpp"
#include "krylith/solvers/eigen/checks.hpp"
#include "krylith/solvers/eigen/eigen.hpp"
#include "krylith/solvers/eigen/lanczos.hpp"

namespace krylith {
namespace {

template <class T>
LocalVector<T> random_unit_vector(const Operator<T>& a) {
  LocalVector<T> x(a.rows(), T{}, a.backend());
  fill_uniform<T>(x, 1, -1, 1);
  x /= static_cast<Real<T>>(x.norm());
  return x;
}

/// An operator divided by what it does to the length of one vector, so that squares stay in range.
template <class T>
struct Normalised {
  /// Replaces the probe, which has unit norm, by its image.
  Normalised(const Operator<T>& op, const Prepared<T>& prepared, LocalVector<T>& probe) {
    const Multiply<T> plain =
        prepared.faster ? prepared.faster : [&op](const T* x, const auto& out) { op.multiply(x, out); };
    LocalVector<T> image = probe.clone();
    plain(probe.data(), {.y = image});
    if (const auto length = static_cast<Real<T>>(image.norm()); std::isnormal(length)) size = length;
    probe = std::move(image /= static_cast<Real<T>>(size));
    multiply = [plain, factor = static_cast<Real<T>>(1 / size)](const T* x, kernels::Epilogue<T> out) {
      out.alpha = out.alpha * factor;
      plain(x, out);
    };
  }

  double size = 1;
  Multiply<T> multiply;
};

template <class T>
SpectrumEstimate estimate(const Operator<T>& a, const Operator<T>* m, const EstimateOptions& options) {
  check_eigenproblem("estimate_spectrum", a, options);
  require_hermitian("estimate_spectrum", "the matrix", a);
  const LocalVector<T> start = random_unit_vector(a);
  LocalVector<T> probe = start.clone();
  std::optional<Normalised<T>> unit_m;
  if (m) {
    require_like("the preconditioner", *m, a);
    const Prepared<T> prepared = m->prepare(options.max_iterations);
    if (prepared.varies)
      fail("the preconditioner '{}' varies, as a K-cycle or an inner solver does, so it has no spectrum",
           m->name());
    unit_m.emplace(*m, prepared, probe);
  }
  const Normalised<T> unit_a(a, a.prepare(options.max_iterations), probe);
  const double size = unit_a.size * (unit_m ? unit_m->size : 1), tolerance = options.tolerance.value_or(1e-2);

  Lanczos<T> lanczos(start.array(), unit_a.multiply, unit_m ? unit_m->multiply : nullptr);
  SpectrumEstimate result;
  while (result.iterations < options.max_iterations) {
    const bool goes_on =
        lanczos.advance(std::min(8 + result.iterations / 8, options.max_iterations - result.iterations));
    const auto low = lanczos.tridiagonal().smallest(), high = lanczos.tridiagonal().largest();
    result = {Status::iteration_limit, static_cast<int>(lanczos.tridiagonal().diagonal.size()),
              low.value * size,        high.value * size,
              low.error * size,        high.error * size};
    if (lanczos.has_failed()) return result.status = m ? Status::breakdown : Status::not_finite, result;
    // An end that is zero to working precision has no relative error.
    const double noise = 10 * kernels::epsilon<T> * std::max(-low.value, high.value);
    const auto relative = [&](const auto& end) {
      return std::abs(end.value) <= noise ? 0 : end.error / std::abs(end.value);
    };
    const double residual = std::max(relative(low), relative(high));
    for (double* end : {&result.smallest, &result.largest}) *end = std::abs(*end) <= noise * size ? 0 : *end;
    if (residual <= tolerance || !goes_on) return result.status = Status::converged, result;
    if (options.monitor && !options.monitor(result.iterations, residual))
      return result.status = Status::cancelled, result;
  }
  return result;
}

}  // namespace

double SpectrumEstimate::condition_number() const {
  return smallest > 0 ? largest / smallest : largest < 0 ? smallest / largest : HUGE_VAL;
}

template <class T>
SpectrumEstimate estimate_spectrum(const Operator<T>& a, const EstimateOptions& options) {
  return estimate<T>(a, nullptr, options);
}

template <class T>
SpectrumEstimate estimate_spectrum(const Operator<T>& a, const Operator<T>& m,
                                   const EstimateOptions& options) {
  return estimate(a, &m, options);
}

template <class T>
DominantPair<T> power_iteration(const Operator<T>& a, const EstimateOptions& options,
                                const LocalVector<T>& guess) {
  check_eigenproblem("power_iteration", a, options);
  if (guess.size() > 0) check_guess(guess, a);
  if (guess.size() > 0 && (guess.columns() != 1 || guess.norm() == 0))
    fail("the guess must be one vector that is not zero");
  DominantPair<T> result{.vector = guess.size() > 0 ? guess.clone() : random_unit_vector(a)};
  LocalVector<T>& x = result.vector;
  x /= static_cast<Real<T>>(x.norm());
  LocalVector<T> image = x.clone();
  const Normalised<T> unit(a, a.prepare(options.max_iterations), image);
  while (true) {
    unit.multiply(x.data(), {.y = image});
    ++result.iterations;
    const T value = x.dot(image);
    const double defect = LocalVector<T>(image - value * x).norm();
    result.value = value * static_cast<Real<T>>(unit.size),
    result.residual = defect == 0 ? 0 : defect / std::abs(value);
    const int left = options.max_iterations - result.iterations;
    if (!std::isfinite(defect)) return result.status = Status::not_finite, std::move(result);
    if (result.residual <= options.tolerance.value_or(default_eigen_tolerance<T>))
      return result.status = Status::converged, std::move(result);
    if (left == 0) return result;
    if (options.monitor && !options.monitor(result.iterations, result.residual))
      return result.status = Status::cancelled, std::move(result);

    // Several steps between checks, since each check waits for the backend.
    const int steps = std::min({left - 1, result.iterations / 4, 32});
    Lanczos<T> power(image.array().clone(image.backend()), unit.multiply, nullptr, false);
    const bool has_advanced = power.advance(steps);
    x.copy_from(has_advanced ? LocalVector<T>(power.vector()) : LocalVector<T>(image.array()));
    x /= static_cast<Real<T>>(x.norm());
    result.iterations += has_advanced ? steps : 0;
  }
}

#define INSTANTIATE(T)                                                                     \
  template SpectrumEstimate estimate_spectrum(const Operator<T>&, const EstimateOptions&); \
  template SpectrumEstimate estimate_spectrum(const Operator<T>&, const Operator<T>&,      \
                                              const EstimateOptions&);                     \
  template DominantPair<T> power_iteration(const Operator<T>&, const EstimateOptions&, const LocalVector<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
