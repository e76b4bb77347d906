// Sizes, views, copies, random values and text.
#include "../files/scratch.hpp"
#include "samples.hpp"

namespace krylith::testing {

SCALAR_TEST_CASE("A vector is resized with zeros, with its contents, or with neither", "[vectors]") {
  const Index n = GENERATE(from_range(vector_sizes));
  Sample<TestType> x(n, 1);
  x.vector.resize(n + 3, Resize::kept);
  CHECK(numbers_of(x.vector) == tabulate(n + 3, [&](Count i) { return i < n ? x[i] : 0; }));
  x.vector.resize(n / 2, Resize::kept);
  CHECK(numbers_of(x.vector) == Numbers(x.values.begin(), x.values.begin() + n / 2));
  x.vector.resize(n / 2);
  CHECK(numbers_of(x.vector) == Numbers(n / 2));
  x.vector.resize(n, Resize::uninitialised);
  x.vector.fill(3);
  CHECK(numbers_of(x.vector) == Numbers(n, 3));
  CHECK(x.vector.backend() == tested());
  CHECK_REFUSED(x.vector.resize(-1), "-1 rows");
}

TEST_CASE("A block keeps each column when resized, and swaps without copying", "[vectors]") {
  auto block = vector_of<double>({1, 2, 3, 4}, 2);
  block.resize(3, Resize::kept);
  CHECK(numbers_of(block) == Numbers{1, 2, 0, 3, 4, 0});
  LocalVector<double> other(1, 7);
  const double* memory = block.data();
  other.swap(block);
  CHECK((other.data() == memory && other.columns() == 2 && other.backend() == tested()));
  CHECK((numbers_of(block) == Numbers{7} && block.backend() == host_backend()));
}

SCALAR_TEST_CASE("A segment writes through to its vector, and to nothing beside it", "[vectors]") {
  Sample<TestType> x(3000, 1), y(2500, 2);
  x.vector.segment(3, 2500) = 2 * y.vector;
  x.vector.set(2999, 5);
  CHECK(numbers_of(x.vector) == tabulate(3000, [&](Count i) {
          return i == 2999 ? 5 : i >= 3 && i < 2503 ? 2.0 * y[i - 3] : x[i];
        }));
  CHECK(Number(x.vector.segment(1, 2).get(1)) == x[2]);
  CHECK(x.vector.segment(3000, 0).size() == 0);
  CHECK_REFUSED((void)x.vector.segment(2999, 2), "do not lie in a vector of 3000");
  CHECK_REFUSED((void)x.vector.get(3000), "no element 3000");
  CHECK_REFUSED(x.vector.set(-1, 0), "no element -1");
}

SCALAR_TEST_CASE("A copy changes precision, in place or into a new vector", "[vectors]") {
  using Other = OtherPrecision<TestType>;
  const Index n = GENERATE(from_range(vector_sizes));
  const Sample<TestType> x(n, 1);
  const Numbers rounded = tabulate(n, [&](Count i) { return Number(scalar<Other>(x[i])); });
  auto y = full_of_nan<Other>(n);
  const Other* memory = y.data();
  y.copy_from(x.vector);
  CHECK((y.data() == memory && numbers_of(y) == rounded));
  auto same = full_of_nan<TestType>(n);
  same.copy_from(x.vector);
  CHECK(numbers_of(same) == x.values);
  CHECK(numbers_of(x.vector.template clone<Other>(host_backend())) == rounded);
}

TEST_CASE("Integer arrays and workspaces live on a backend", "[vectors]") {
  const Array<Index> indices = array_of<Index>({4, 5, 6});
  indices.set(1, -9);
  CHECK((indices.get(1) == -9 && indices.on(host_backend()).to_vector() == std::vector{4, -9, 6}));
  const Workspace space(100, tested());
  space.set(99, std::byte{7});
  CHECK((space.backend() == tested() && space.get(99) == std::byte{7}));
  CHECK(reinterpret_cast<std::uintptr_t>(space.data()) % 64 == 0);
}

SCALAR_TEST_CASE("Random values agree across backends and sizes, and follow their seed", "[vectors]") {
  const Index n = GENERATE(from_range(vector_sizes));
  auto x = full_of_nan<TestType>(n);
  LocalVector<TestType> on_host(n + 5);
  fill_uniform(x, 7, -0.3, 1.1);
  fill_uniform(on_host, 7, -0.3, 1.1);
  CHECK(numbers_of(x) == numbers_of(on_host.segment(0, n)));
  fill_normal(x, 7, 1, 2);
  fill_normal(on_host, 7, 1, 2);
  CHECK_CLOSE(x, numbers_of(on_host.segment(0, n)), 10);
  const Numbers before = numbers_of(x);
  fill_normal(x, 8, 1, 2);
  CHECK((n == 0 || numbers_of(x)[0] != before[0]));
}

REAL_TEST_CASE("Random values have their distribution's range and moments", "[vectors]") {
  constexpr int n = 100000;
  auto x = full_of_nan<TestType>(n);
  std::vector<TestType> values;
  const auto mean_of = [&](const std::function<double(int)>& term) {
    double total = 0;
    for (int i = 0; i < n; ++i) total += term(i);
    return total / n;
  };
  fill_uniform(x, 1, -1, 3);
  values = x.to_vector();
  CHECK(mean_of([&](int i) { return values[i] >= -1 && values[i] < 3; }) == 1);
  CHECK(std::abs(mean_of([&](int i) { return values[i] < 0; }) - 0.25) < 0.007);
  CHECK(std::abs(mean_of([&](int i) { return values[i] * values[(i + 1) % n]; }) - 1) < 0.04);
  fill_normal(x, 1, 5, 2);
  values = x.to_vector();
  const auto moment = [&](int k) { return mean_of([&](int i) { return std::pow((values[i] - 5) / 2, k); }); };
  CHECK((std::abs(moment(1)) < 0.016 && std::abs(moment(2) - 1) < 0.025 && std::abs(moment(4) - 3) < 0.16));
  fill_uniform(x, 1, 1, 1 + epsilon<TestType>);  // Half of these would round up to the open end.
  CHECK(max_norm(x) == 1);
  CHECK_REFUSED(fill_uniform(x, 1, 2, 2), "[2, 2)");
  CHECK_REFUSED(fill_normal(x, 1, 0, -1), "deviation -1");
}

REAL_TEST_CASE("Text and binary files keep every bit, without passing through float", "[vectors]") {
  using Limits = std::numeric_limits<TestType>;
  const std::vector<TestType> values = {
      1 + Limits::epsilon(), -0.0, Limits::denorm_min(), Limits::max(), -Limits::infinity(), TestType(0.1)};
  const files::testing::Scratch scratch;
  for (const char* name : {"x.mtx", "x.bin"}) {
    write_vector(scratch / name, LocalVector(array_of(values)));
    const auto back = read_vector<TestType>(scratch / name).to_vector();
    CHECK((back == values && std::signbit(back[1])));
  }
}

TEST_CASE("A vector prints the digits that read back exactly", "[vectors]") {
  const auto text = [](const auto& x) { return (std::ostringstream() << x).str(); };
  CHECK(text(vector_of<double>({})) == "[]");
  CHECK(text(vector_of<double>({0.1, 1 + 0x1p-52, -1e300})) == "[0.1, 1.0000000000000002, -1e+300]");
  CHECK(text(vector_of<float>({0.1, 2, 3, 4}, 2)) == "[[0.1, 2], [3, 4]]");
  CHECK(text(vector_of<ComplexDouble>({{1, -2}, {0, 0.5}})) == "[1-2i, 0+0.5i]");
}

}  // namespace krylith::testing
