// Expressions and element-wise updates.
#include "samples.hpp"

namespace krylith::testing {

SCALAR_TEST_CASE("Expressions of any length compute their sum", "[vectors]") {
  using T = TestType;
  const Index n = GENERATE(from_range(vector_sizes));
  CAPTURE(n);
  const Sample<T> xs(n, 1), ys(n, 2), ws(n, 3);
  const auto &x = xs.vector, &y = ys.vector, &w = ws.vector;
  const Number a = factor<T>(1.5, -0.5);
  const auto alpha = scalar<T>(a);
  auto z = full_of_nan<T>(n);
  z = -x / 4;
  CHECK_CLOSE(z, tabulate(n, [&](Count i) { return -xs[i] / 4.0; }));
  z = x * alpha - y;
  CHECK_CLOSE(z, tabulate(n, [&](Count i) { return a * xs[i] - ys[i]; }));
  z = alpha * x + y - w;
  CHECK_CLOSE(z, tabulate(n, [&](Count i) { return a * xs[i] + ys[i] - ws[i]; }));
  z -= alpha * (x + 2 * w) + y;
  CHECK_CLOSE(z, tabulate(n, [&](Count i) { return -ws[i] - 2.0 * a * ws[i]; }), 2);
  z = 1 * w;
  z = x + y + x + y + x + y + x + 3 * z;  // The result is read after the first pass has ended.
  CHECK_CLOSE(z, tabulate(n, [&](Count i) { return 4.0 * xs[i] + 3.0 * (ys[i] + ws[i]); }), 4);
  const LocalVector made = x - y;
  CHECK_CLOSE(made, tabulate(n, [&](Count i) { return xs[i] - ys[i]; }));
  CHECK(made.backend() == tested());
}

SCALAR_TEST_CASE("A vector is scaled, divided, shifted and added to in place", "[vectors]") {
  using T = TestType;
  const Index n = GENERATE(from_range(vector_sizes));
  Sample<T> x(n, 1), y(n, 2);
  const Number a = factor<T>(1.5, -0.5), b = factor<T>(3, 1);
  y.vector *= scalar<T>(a);
  y.vector += x.vector;
  y.vector /= scalar<T>(b);
  add_scalar(scalar<T>(a), y.vector);
  y.vector.add_scaled(scalar<T>(b), x.vector);
  y.vector.scale(-2);
  CHECK_CLOSE(y.vector, tabulate(n, [&](Count i) { return -2.0 * ((a * y[i] + x[i]) / b + a + b * x[i]); }),
              8);
}

SCALAR_TEST_CASE("Terms of both precisions mix, and the sum keeps double's digits", "[vectors]") {
  using T = TestType;
  const Index n = GENERATE(from_range(vector_sizes));
  const Sample<OtherPrecision<T>> x(n, 1), w(n, 2);
  Sample<T> y(n, 3);
  y.vector += 0.1 * x.vector;
  CHECK_CLOSE(y.vector, tabulate(n, [&](Count i) { return y[i] + 0.1 * x[i]; }));
  y.vector = 0.3 * x.vector - y.vector + w.vector;
  CHECK_CLOSE(y.vector, tabulate(n, [&](Count i) { return 0.2 * x[i] - y[i] + w[i]; }));
  const LocalVector widest = x.vector + y.vector;
  static_assert(std::is_same_v<decltype(widest), const LocalVector<InDouble<T>>>);
}

TEST_CASE("An expression keeps a temporary alive, and scales by what float cannot hold", "[vectors]") {
  const auto expression = 2 * vector_of<double>({1, 2}) - vector_of<double>({5, 5});
  CHECK(numbers_of(LocalVector(expression)) == Numbers{-3, -1});
  auto tiny = vector_of<float>({0x1p-140});
  tiny = tiny / 0x1p-140;
  CHECK(numbers_of(tiny) == Numbers{1});
  auto tinier = vector_of<double>({0x1p-1070});
  CHECK_REFUSED(tinier = tinier / 0x1p-1070, "use /=");
  tinier /= tinier.norm();
  CHECK(numbers_of(tinier) == Numbers{1});
}

SCALAR_TEST_CASE("Element-wise products and quotients read both operands", "[vectors]") {
  using T = TestType;
  const Index n = GENERATE(from_range(vector_sizes));
  Sample<T> x(n, 1), y(n, 2), z(n, 3);
  const Number a = factor<T>(1.5, -0.5), b = factor<T>(-2, 1);
  multiply_elements(scalar<T>(a), x.vector, y.vector, scalar<T>(b), z.vector);
  CHECK_CLOSE(z.vector, tabulate(n, [&](Count i) { return a * x[i] * y[i] + b * z[i]; }), 2);
  divide_elements(x.vector, y.vector, z.vector);
  CHECK_CLOSE(z.vector, tabulate(n, [&](Count i) { return x[i] / y[i]; }));
  LocalVector<T> made;
  reciprocal(x.vector, made);
  CHECK_CLOSE(made, tabulate(n, [&](Count i) { return 1.0 / x[i]; }));
  multiply_elements(x.vector, y.vector, y.vector);
  CHECK_CLOSE(y.vector, tabulate(n, [&](Count i) { return x[i] * y[i]; }));
}

SCALAR_TEST_CASE("A factor of zero does not keep a NaN", "[vectors]") {
  using T = TestType;
  const Sample<T> x(37, 1);
  auto y = full_of_nan<T>(37), z = full_of_nan<T>(37);
  multiply_elements(1, x.vector, x.vector, 0, z);
  CHECK_CLOSE(z, tabulate(37, [&](Count i) { return x[i] * x[i]; }));
  z = 2 * x.vector + 0 * y;
  CHECK(numbers_of(z) == scaled(x.values, 2));
  y.scale(0);
  CHECK(numbers_of(y) == Numbers(37));
}

SCALAR_TEST_CASE("Powers, exponentials and logarithms match the standard library's", "[vectors]") {
  using T = TestType;
  const Index n = GENERATE(from_range(vector_sizes));
  const Sample<T> x(n, 1),
      positive(tabulate(n, [&](Count i) { return is_complex<T> ? x[i] : std::abs(x[i]); }));
  auto y = full_of_nan<T>(n);
  exponential(x.vector, y);
  CHECK_CLOSE(y, tabulate(n, [&](Count i) { return std::exp(x[i]); }));
  logarithm(positive.vector, y);
  CHECK_CLOSE(y, tabulate(n, [&](Count i) { return std::log(positive[i]); }));
  for (const double exponent : {0.5, -1.25, 0.0, 1.0, 2.0, -1.0, 3.0}) {
    CAPTURE(n, exponent);
    const Sample<T>& base = exponent == std::floor(exponent) ? x : positive;
    power(base.vector, exponent, y);
    CHECK_CLOSE(y, tabulate(n, [&](Count i) { return std::pow(base[i], exponent); }), 4);
  }
}

REAL_TEST_CASE("Exponentials and logarithms hold over the whole range", "[vectors]") {
  using Limits = std::numeric_limits<TestType>;
  const double top = std::log(Limits::max());
  const auto check = [](auto function, double argument, double expected) {
    CAPTURE(argument);
    auto x = vector_of<TestType>(Numbers(32, argument));  // Enough to fill SIMD packs
    function(x, x);
    const double result = x.get(0);
    const bool is_close = std::abs(result / expected - 1) < 8 * Limits::epsilon();
    CHECK((std::isnan(expected) ? std::isnan(result) : result == expected || is_close));
  };
  for (const TestType x : {-infinity, -2 * top, 4 - top, top - 4, top - 0.1, top + 1, infinity, not_a_number})
    check(exponential<TestType>, x, std::exp(x));
  for (const TestType x : {TestType(0), Limits::denorm_min(), Limits::min(), Limits::max(),
                           Limits::infinity(), Limits::quiet_NaN()})
    check(logarithm<TestType>, x, std::log(x));
}

REAL_TEST_CASE("A negative argument is an error that leaves the vector as it was", "[vectors]") {
  const Sample<TestType> original(tabulate(5000, [](Count i) { return i == 4321 ? -1 : 2; }));
  auto x = original.vector.clone();
  CHECK_REFUSED(logarithm(x, x), "negative values, and x has 1");
  CHECK_REFUSED(power(x, 0.5, x), "not whole");
  CHECK_REFUSED(power(x, not_a_number, x), "must be finite");
  CHECK(numbers_of(x) == original.values);
}

REAL_TEST_CASE("A floor and a ceiling count what they change", "[vectors]") {
  const Index n = GENERATE(from_range(vector_sizes));
  Sample<TestType> x(n, 1);
  CHECK(apply_floor(-0.75, x.vector) ==
        std::ranges::count_if(x.values, [](Number v) { return v.real() < -0.75; }));
  CHECK(apply_ceiling(0.625, x.vector) ==
        std::ranges::count_if(x.values, [](Number v) { return v.real() > 0.625; }));
  CHECK(numbers_of(x.vector) == tabulate(n, [&](Count i) { return std::clamp(x[i].real(), -0.75, 0.625); }));
  CHECK(apply_floor(-0.75, x.vector) == 0);
  CHECK_REFUSED(apply_floor(not_a_number, x.vector), "NaN");
}

SCALAR_TEST_CASE("A value is replaced, and so is NaN", "[vectors]") {
  const Index n = GENERATE(from_range(vector_sizes));
  auto x = vector_of<TestType>(tabulate(n, [](Count i) { return i % 3 == 1 ? not_a_number : i % 3; }));
  replace_value(0, 7, x);
  replace_value(not_a_number, -1, x);
  CHECK(numbers_of(x) == tabulate(n, [](Count i) { return std::array{7, -1, 2}[i % 3]; }));
}

REAL_TEST_CASE("Softmax and its logarithm do not overflow", "[vectors]") {
  const Index n = GENERATE(from_range(vector_sizes));
  const double offset = GENERATE(5000.0, -5000.0);
  Sample<TestType> x(tabulate(n, [&](Count i) { return offset + 3 * std::sin(i); }));
  long double total = 0;
  for (const Number value : x.values) total += std::exp(value.real() - offset);
  const auto expected = [&](Count i) { return x[i] - offset - static_cast<double>(std::log(total)); };
  LocalVector<TestType> y;
  softmax(x.vector, y);
  CHECK_CLOSE(y, tabulate(n, [&](Count i) { return std::exp(expected(i)); }), 20.0 / n);
  log_softmax(x.vector, x.vector);
  CHECK_CLOSE(x.vector, tabulate(n, expected), 8);
}

SCALAR_TEST_CASE("Prefix sums include or exclude their own element", "[vectors]") {
  const Index n = GENERATE(0, 1, 37, 1024, 1025, 8192, 8193, 270001);
  // Small integers, so that every order of summing is exact.
  Sample<TestType> x(tabulate(n, [](Count i) { return factor<TestType>(i % 7 - 2, i % 3); }));
  Number total = 0;
  const Numbers inclusive = tabulate(n, [&](Count i) { return total += x[i]; });
  auto y = full_of_nan<TestType>(n);
  prefix_sums(x.vector, y);
  CHECK_CLOSE(y, inclusive, 0);
  prefix_sums(x.vector, x.vector, Prefix::exclusive);
  CHECK_CLOSE(x.vector, tabulate(n, [&](Count i) { return inclusive[i] - x[i]; }), 0);
}

TEST_CASE("Operands that differ in size or overlap in part are refused, and stay as they were", "[vectors]") {
  Sample<double> whole(10, 1);
  LocalVector<double> head = whole.vector.segment(0, 9), tail = whole.vector.segment(1, 9);
  const auto none = vector_of<double>({});
  CHECK_REFUSED(head = 2 * tail, "overlap");
  CHECK_REFUSED(head.add_scaled(1, tail), "overlap");
  CHECK_REFUSED(head.copy_from(tail), "overlap");
  CHECK_REFUSED(multiply_elements(head, tail, head), "overlap");
  CHECK_REFUSED(divide_elements(tail, head, head), "overlap");
  CHECK_REFUSED(exponential(tail, head), "overlap");
  CHECK_REFUSED(softmax(tail, head), "overlap");
  CHECK_REFUSED(prefix_sums(tail, head), "overlap");
  CHECK_REFUSED(head += whole.vector, "10 x 1 and 9 x 1");
  CHECK_REFUSED(head = 2 * none, "differ in size");
  CHECK_REFUSED(logarithm(none, head), "differ in size");
  CHECK_REFUSED(LocalVector(head + whole.vector), "differ in size");
  CHECK_REFUSED(softmax(vector_of<double>({1, 2}, 2), head), "block of 2");
  CHECK(numbers_of(whole.vector) == whole.values);
}

}  // namespace krylith::testing
