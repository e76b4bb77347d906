#include "krylith/base/vectors/reductions.hpp"

#include "krylith/base/vectors/support.hpp"
#include "krylith/kernels/vectors/reductions.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T, class U>
Wider<T, U> sum_products(const LocalVector<T>& x, const LocalVector<U>& y, bool conjugates) {
  require_alike(x, y);
  const ProfileScope scope("dot", *x.backend(), x.array().bytes() + y.array().bytes());
  Native<InDouble<T>> total;
  if constexpr (sizeof(T) <= sizeof(U)) {
    total = fold_elements(x.backend(), x.size(), SumProducts<T, U>{x, y, conjugates})[0];
  } else {  // One kernel serves both orders.
    total = fold_elements(x.backend(), x.size(), SumProducts<U, T>{y, x, conjugates})[0];
    if (conjugates) total = conjugate(total);
  }
  return static_cast<Wider<T, U>>(InDouble<T>(total));
}

template <class R>
Extremum<R> find_extremum(std::string_view operation, double sign, const LocalVector<R>& x) {
  if (x.size() == 0) fail("an empty vector has no {}", operation);
  const auto scope = profile_passes(operation, x, 1);
  const auto [value, rank] = fold_elements(x.backend(), x.size(), FindLeader<R>{{x}, sign});
  constexpr double first = FindLeader<R>::first_rank;
  if (rank > first) return {std::numeric_limits<R>::quiet_NaN(), static_cast<Count>(2 * first - rank)};
  return {static_cast<R>(sign * value), static_cast<Count>(first - rank)};
}

}  // namespace

template <class T, class U>
requires(is_complex<T> == is_complex<U>) Wider<T, U> dot(const LocalVector<T>& x, const LocalVector<U>& y) {
  return sum_products(x, y, true);
}

template <class T, class U>
requires(is_complex<T> == is_complex<U>) Wider<T, U> dot_unconjugated(const LocalVector<T>& x,
                                                                      const LocalVector<U>& y) {
  return sum_products(x, y, false);
}

template <class T>
T sum(const LocalVector<T>& x) {
  const auto scope = profile_passes("sum", x, 1);
  return static_cast<T>(InDouble<T>(fold_elements(x.backend(), x.size(), SumValues<T>{{x}})[0]));
}

template <class T>
double one_norm(const LocalVector<T>& x) {
  const auto scope = profile_passes("one_norm", x, 1);
  return real_part(fold_elements(x.backend(), x.size(), SumMagnitudes<T>{{x}})[0]);
}

template <class T>
double max_norm(const LocalVector<T>& x) {
  const auto scope = profile_passes("max_norm", x, 1);
  return fold_elements(x.backend(), x.size(), LargestMagnitude<T>{{x}}).values[0];
}

template <std::floating_point R>
Extremum<R> minimum(const LocalVector<R>& x) {
  return find_extremum("minimum", -1, x);
}

template <std::floating_point R>
Extremum<R> maximum(const LocalVector<R>& x) {
  return find_extremum("maximum", 1, x);
}

template <class T>
bool approximately_equal(const LocalVector<T>& x, const LocalVector<T>& y, double tolerance) {
  if (std::isnan(tolerance) || tolerance < 0)
    fail("the tolerance is {}, but cannot be negative or NaN", tolerance);
  require_alike(x, y);
  const auto scope = profile_passes("approximately_equal", x, 2);
  const auto [difference, size] = fold_elements(x.backend(), x.size(), LargestDifference<T>{x, y}).values;
  return std::isfinite(size) && (difference == 0 || difference <= tolerance * size);
}

#define INSTANTIATE_DOTS(T, U)                                            \
  template Wider<T, U> dot(const LocalVector<T>&, const LocalVector<U>&); \
  template Wider<T, U> dot_unconjugated(const LocalVector<T>&, const LocalVector<U>&);
#define INSTANTIATE(T)                             \
  INSTANTIATE_DOTS(T, InSingle<T>)                 \
  INSTANTIATE_DOTS(T, InDouble<T>)                 \
  template T sum(const LocalVector<T>&);           \
  template double one_norm(const LocalVector<T>&); \
  template double max_norm(const LocalVector<T>&); \
  template bool approximately_equal(const LocalVector<T>&, const LocalVector<T>&, double);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)
#define INSTANTIATE_REAL(R)                            \
  template Extremum<R> minimum(const LocalVector<R>&); \
  template Extremum<R> maximum(const LocalVector<R>&);
INSTANTIATE_REAL(float)
INSTANTIATE_REAL(double)

}  // namespace krylith
