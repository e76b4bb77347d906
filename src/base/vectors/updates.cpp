#include "krylith/base/vectors/updates.hpp"

#include "krylith/base/vectors/support.hpp"
#include "krylith/kernels/elementwise.hpp"

namespace krylith {

using namespace kernels;

namespace {

template <class T, class Function>
void apply_function(const Function& function, const LocalVector<T>& x, LocalVector<T>& y) {
  write_elements(y, x.data() == y.data(), Apply<T, Function>{function, x, y});
}

/// A pass of its own, so that an error leaves the output as it was.
template <class T>
void require_not_negative(std::string_view function, const LocalVector<T>& x) {
  if constexpr (!is_complex<T>) {
    const double count = fold_elements(x.backend(), x.size(), CountNegative<T>{{x}})[0];
    if (count > 0) fail("{} is not defined for negative values, and x has {:.0f}", function, count);
  }
}

template <class R>
Count clamp(std::string_view operation, double low, double high, LocalVector<R>& x) {
  if (std::isnan(low) || std::isnan(high)) fail("the bound of {} is NaN", operation);
  const auto scope = profile_passes(operation, x, 2);
  return static_cast<Count>(fold_elements(x.backend(), x.size(), Clamp<R>{{x}, low, high, x})[0]);
}

/// The maximum and the sum stay on the backend, so nothing waits.
template <class R>
void normalize(const LocalVector<R>& x, bool logarithmic, LocalVector<R>& y) {
  require_one_column("x", x);
  struct Scalars {
    Leader<double> largest;
    Sums<double, 1> exponentials;
  };
  const Array<Scalars> memory(1, x.backend());
  auto* largest = &memory.data()->largest;
  auto* exponentials = &memory.data()->exponentials;
  prepare_output(x, y);
  const auto scope = profile_passes(logarithmic ? "log_softmax" : "softmax", x, 4);
  Backend& backend = *x.backend();
  backend.run(x.size(), Fold<FindLeader<R>>{{{x}, 1}, largest});
  backend.run(x.size(), Fold<SumExponentials<R>>{{{x}, largest}, exponentials});
  for_each_element(backend, x.size(), Normalize<R>{x, largest, exponentials, logarithmic, y});
}

template <bool Normal, class T>
void draw(LocalVector<T>& x, std::uint64_t seed, double shift, double scale, Real<T> most = 0) {
  using Kernel = Draw<Real<T>, Normal>;
  const auto scope = profile_passes(Normal ? "fill_normal" : "fill_uniform", x, 1);
  const Kernel kernel{Kernel::mix(Kernel::mix(seed) + 1 + Normal), shift, scale, most, real_parts(x)};
  x.backend()->run(count_real_parts(x), Each<Kernel>{kernel, outgrows_caches(x.array())});
}

}  // namespace

template <class T>
void add_scalar(std::type_identity_t<T> value, LocalVector<T>& x) {
  const auto scope = profile_passes("add_scalar", x, 2);
  for_each_element(*x.backend(), x.size(), AddTerms<T, 1>{x, value, {T{1}}, {x}});
}

template <class T>
void multiply_elements(std::type_identity_t<T> a, const LocalVector<T>& x, const LocalVector<T>& y,
                       std::type_identity_t<T> b, LocalVector<T>& z) {
  require_alike(x, y);
  check_output(y, z);
  if (z.size() == 0) b = T{};
  prepare_output(x, z);
  const auto scope = profile_passes("multiply_elements", x, b == T{} ? 3 : 4);
  write_elements(z, b != T{} || x.data() == z.data() || y.data() == z.data(),
                 MultiplyElements<T>{a, x, y, b, z});
}

template <class T>
void divide_elements(const LocalVector<T>& x, const LocalVector<T>& y, LocalVector<T>& z) {
  require_alike(x, y);
  check_output(y, z);
  prepare_output(x, z);
  const auto scope = profile_passes("divide_elements", x, 3);
  write_elements(z, x.data() == z.data() || y.data() == z.data(), DivideElements<T>{x, y, T{}, z});
}

template <class T>
void reciprocal(const LocalVector<T>& x, LocalVector<T>& y) {
  prepare_output(x, y);
  const auto scope = profile_passes("reciprocal", x, 2);
  write_elements(y, x.data() == y.data(), DivideElements<T>{{}, x, T{1}, y});
}

template <class T>
void power(const LocalVector<T>& x, Real<T> exponent, LocalVector<T>& y) {
  if (!std::isfinite(exponent)) fail("the exponent is {}, but must be finite", exponent);
  check_output(x, y);
  const bool whole = exponent == std::floor(exponent);
  const auto scope = profile_passes("power", x, whole || is_complex<T> ? 2 : 3);
  if (!whole) require_not_negative("a power that is not whole", x);
  make_if_empty(x, y);
  if (exponent == 1) return y.copy_from(x);
  if (exponent == 2) return multiply_elements(x, x, y);
  if (exponent == -1) return reciprocal(x, y);
  if constexpr (!is_complex<T>) {
    if (exponent == 0.5) return apply_function(RootOf{}, x, y);
  }
  apply_function(PowerOf<Real<T>>{exponent}, x, y);
}

template <class T>
void exponential(const LocalVector<T>& x, LocalVector<T>& y) {
  prepare_output(x, y);
  const auto scope = profile_passes("exponential", x, 2);
  apply_function(ExpOf{}, x, y);
}

template <class T>
void logarithm(const LocalVector<T>& x, LocalVector<T>& y) {
  check_output(x, y);
  const auto scope = profile_passes("logarithm", x, is_complex<T> ? 2 : 3);
  require_not_negative("the logarithm", x);
  make_if_empty(x, y);
  apply_function(LogOf{}, x, y);
}

template <std::floating_point R>
Count apply_floor(std::type_identity_t<R> bound, LocalVector<R>& x) {
  return clamp("apply_floor", bound, HUGE_VAL, x);
}

template <std::floating_point R>
Count apply_ceiling(std::type_identity_t<R> bound, LocalVector<R>& x) {
  return clamp("apply_ceiling", -HUGE_VAL, bound, x);
}

template <class T>
void replace_value(std::type_identity_t<T> target, std::type_identity_t<T> replacement, LocalVector<T>& x) {
  const auto scope = profile_passes("replace_value", x, 2);
  apply_function(Replacing<T>{target, replacement}, x, x);
}

template <std::floating_point R>
void softmax(const LocalVector<R>& x, LocalVector<R>& y) {
  normalize(x, false, y);
}

template <std::floating_point R>
void log_softmax(const LocalVector<R>& x, LocalVector<R>& y) {
  normalize(x, true, y);
}

template <class T>
void fill_uniform(LocalVector<T>& x, std::uint64_t seed, Real<T> low, Real<T> high) {
  const double width = double{high} - low;
  if (!std::isfinite(width) || width <= 0)
    fail("[{}, {}) is not an interval of a finite, positive width", low, high);
  draw<false>(x, seed, low, width, std::nextafter(high, low));
}

template <class T>
void fill_normal(LocalVector<T>& x, std::uint64_t seed, Real<T> mean, Real<T> deviation) {
  if (!std::isfinite(mean) || !std::isfinite(deviation) || deviation < 0)
    fail("no normal distribution has mean {} and deviation {}", mean, deviation);
  draw<true>(x, seed, mean, deviation);
}

#define INSTANTIATE(T)                                                                                  \
  template void add_scalar(T, LocalVector<T>&);                                                         \
  template void multiply_elements(T, const LocalVector<T>&, const LocalVector<T>&, T, LocalVector<T>&); \
  template void divide_elements(const LocalVector<T>&, const LocalVector<T>&, LocalVector<T>&);         \
  template void reciprocal(const LocalVector<T>&, LocalVector<T>&);                                     \
  template void power(const LocalVector<T>&, Real<T>, LocalVector<T>&);                                 \
  template void exponential(const LocalVector<T>&, LocalVector<T>&);                                    \
  template void logarithm(const LocalVector<T>&, LocalVector<T>&);                                      \
  template void replace_value(T, T, LocalVector<T>&);                                                   \
  template void fill_uniform(LocalVector<T>&, std::uint64_t, Real<T>, Real<T>);                         \
  template void fill_normal(LocalVector<T>&, std::uint64_t, Real<T>, Real<T>);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)
#define INSTANTIATE_REAL(R)                                      \
  template Count apply_floor(R, LocalVector<R>&);                \
  template Count apply_ceiling(R, LocalVector<R>&);              \
  template void softmax(const LocalVector<R>&, LocalVector<R>&); \
  template void log_softmax(const LocalVector<R>&, LocalVector<R>&);
INSTANTIATE_REAL(float)
INSTANTIATE_REAL(double)

}  // namespace krylith
