#include "samples.hpp"

namespace krylith::testing {
namespace {

/// For a result in precision T, summed from terms of size up to two.
template <class T>
void check_sum(Number actual, Count n, const std::function<Number(Count)>& term) {
  std::complex<long double> total = 0;
  for (Count i = 0; i < n; ++i) total += term(i);
  const Number expected(total);
  CAPTURE(n, actual, expected);
  CHECK(std::abs(actual - expected) <= epsilon<T> * std::abs(expected) + 32 * epsilon<double> * n);
}

}  // namespace

SCALAR_TEST_CASE("Dots conjugate or do not, in either precision", "[vectors]") {
  using T = TestType;
  const Index n = GENERATE(from_range(vector_sizes));
  const Sample<T> x(n, 1), y(n, 2);
  const Sample<OtherPrecision<T>> w(n, 3);
  check_sum<T>(x.vector.dot(y.vector), n, [&](Count i) { return conj(x[i]) * y[i]; });
  check_sum<T>(dot_unconjugated(x.vector, y.vector), n, [&](Count i) { return x[i] * y[i]; });
  check_sum<double>(dot(x.vector, w.vector), n, [&](Count i) { return conj(x[i]) * w[i]; });
  check_sum<double>(dot_unconjugated(x.vector, w.vector), n, [&](Count i) { return x[i] * w[i]; });
  CHECK_REFUSED(dot(x.vector, full_of_nan<T>(n + 1)), "differ in size");
}

SCALAR_TEST_CASE("Sums and norms match their definitions", "[vectors]") {
  const Index n = GENERATE(from_range(vector_sizes));
  const Sample<TestType> x(n, 1);
  check_sum<TestType>(sum(x.vector), n, [&](Count i) { return x[i]; });
  check_sum<double>(one_norm(x.vector), n, [&](Count i) { return std::abs(x[i]); });
  check_sum<double>(std::pow(x.vector.norm(), 2), n, [&](Count i) { return std::norm(x[i]); });
  double largest = 0;
  for (const Number value : x.values) largest = std::max(largest, std::abs(value));
  check_sum<double>(max_norm(x.vector), 1, [&](Count) { return largest; });
}

SCALAR_TEST_CASE("The norms of a zero, huge or tiny vector are right, and a NaN shows", "[vectors]") {
  using Limits = std::numeric_limits<Real<TestType>>;
  for (const double size : {Real<TestType>(0), Limits::max() / 128, Limits::min(), Limits::denorm_min()}) {
    CAPTURE(size);
    const LocalVector<TestType> x(64, -size, tested());
    CHECK(std::abs(x.norm() - 8 * size) <= 256 * epsilon<double> * size);
    CHECK(std::abs(one_norm(x) - 64 * size) <= 1024 * epsilon<double> * size);
    CHECK(max_norm(x) == size);
  }
  LocalVector<TestType> x(5000, 1, tested());
  x.set(100, Limits::infinity());
  CHECK(std::isinf(x.norm()));
  x.set(100, Limits::quiet_NaN());
  CHECK((std::isnan(x.norm()) && std::isnan(one_norm(x)) && std::isnan(max_norm(x))));
}

REAL_TEST_CASE("The minimum and the maximum come with their first index", "[vectors]") {
  const Index n = GENERATE(1, 37, 70001);
  const double offset = GENERATE(-500.0, 500.0);
  auto x = vector_of<TestType>(tabulate(n, [&](Count i) { return offset + (i * 37 + 11) % 101; }));
  const std::vector<TestType> values = x.to_vector();
  const auto lowest = std::ranges::min_element(values), highest = std::ranges::max_element(values);
  const Extremum<TestType> least = minimum(x), most = maximum(x);
  CHECK((least.value == *lowest && least.index == lowest - values.begin()));
  CHECK((most.value == *highest && most.index == highest - values.begin()));
  x.set(0, infinity);
  x.set(n - 1, not_a_number);
  x.set(n / 2, not_a_number);
  for (const auto& found : {minimum(x), maximum(x)}) CHECK((std::isnan(found.value) && found.index == n / 2));
  x.fill(-infinity);
  CHECK((maximum(x).value == -infinity && maximum(x).index == 0));
  CHECK_REFUSED(minimum(x.segment(0, 0)), "empty vector has no minimum");
}

SCALAR_TEST_CASE("Approximate equality is relative to the largest value", "[vectors]") {
  const Index n = GENERATE(from_range(vector_sizes));
  LocalVector<TestType> x(n, 1000, tested()), y = x.clone();
  CHECK(approximately_equal(x, y, 0));
  CHECK_REFUSED(approximately_equal(x, y, -1), "tolerance");
  if (n == 0) return;
  y.set(n / 2, 999);
  CHECK((approximately_equal(x, y, 1.1e-3) && !approximately_equal(x, y, 0.9e-3)));
  for (const double bad : {not_a_number, infinity}) {
    y.set(n / 2, bad);
    CHECK_FALSE(approximately_equal(x, y, 1));
  }
}

TEST_CASE("Counts and positions stay exact beyond the digits of a float", "[vectors]") {
  constexpr Index n = (1 << 24) + 3;
  LocalVector<float> x(n, 1, tested());
  x.set(n - 2, 2);
  CHECK(maximum(x).index == n - 2);
  CHECK(one_norm(x) == n + 1);
  LocalVector<float> twice = x + x;  // Large enough to be written past a CPU's caches
  CHECK(one_norm(twice) == 2 * (n + 1));
  CHECK(apply_ceiling(0.5, x) == n);
}

TEST_CASE("Outputs that are written past a CPU's caches hold the same values", "[vectors]") {
  constexpr Index rows = 2901, cols = 2903, n = rows * cols;
  LocalVector<float> x(n, 0, tested()), narrowed(n, 0, tested()), sums, start(1001, 0, tested());
  fill_uniform(x, 1), fill_uniform(start, 1);
  CHECK(approximately_equal(x.segment(0, 1001), start, 0));
  narrowed.copy_from(x.clone<double>());
  CHECK(approximately_equal(narrowed, x, 0));
  prefix_sums(LocalVector<float>(n, 1, tested()), sums, Prefix::exclusive);
  CHECK(one_norm(sums) == 0.5 * n * (n - 1));
  const LocalMatrix turned = transpose(LocalMatrix(Dense<float>{rows, cols, x.array()}));
  const std::vector<float> before = x.to_vector(), after = turned.arrays<Dense>().values.to_vector();
  Count wrong = 0;
  for (Count k = 0; k < n; ++k) wrong += after[k % cols * rows + k / cols] != before[k];
  CHECK(wrong == 0);
}

TEST_CASE("Long prefix sums repeat bit for bit, and end at the total", "[vectors]") {
  constexpr Index n = 4500001;  // Three levels of a GPU's tree of tiles
  LocalVector<double> x(n, 0, tested()), first, again;
  fill_uniform(x, 1);
  prefix_sums(x, first);
  CHECK(std::abs(first.get(n - 1) / sum(x) - 1) < 1e-12);
  for (int run = 0; run < 3; ++run) {
    again = x.clone();
    prefix_sums(again, again);
    CHECK(approximately_equal(first, again, 0));
  }
}

TEST_CASE("Sums repeat bit for bit on any number of threads", "[vectors]") {
  const auto results = [](int threads) {
    const BackendPtr host = make_backend("host", {.threads = threads});
    LocalVector<double> x(600 * 601, 0, host), scanned, columns, soft;
    fill_normal(x, 1);
    prefix_sums(x, scanned);
    softmax(x, soft);
    add_column_sums(1, LocalMatrix(Dense<double>{600, 601, x.array()}), 0, columns);
    const PackedMatrix packed(Packing::symmetric, 601, x.array().slice(0, 601 * 301));
    return std::tuple(sum(x), x.norm(), scanned.to_vector(), soft.to_vector(),
                      (packed * columns).to_vector());
  };
  const bool repeats = results(1) == results(3);
  CHECK(repeats);
}

}  // namespace krylith::testing
