// Vectors, and how objects are copied and moved between backends and precisions.
#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "../support/support.hpp"

namespace krylith::testing {
namespace {

/// The last is foreign to the backend under test, even if that is an emulated device too.
std::vector<BackendPtr> places() { return {host_backend(), tested(), make_backend("emulated")}; }

}  // namespace

SCALAR_TEST_CASE("Vector arithmetic agrees with the reference at many lengths", "[objects]") {
  Random random(is_complex<TestType>);
  for (const Index n : {0, 1, 3, 17, 255, 1024, 4099, 300'007}) {
    CAPTURE(n);
    const Numbers u = random.numbers(n), v = random.numbers(n);
    const Number alpha = random.number();
    const auto x = vector_of<TestType>(u);
    auto y = vector_of<TestType>(v);
    CHECK(mismatch({x.dot(y)}, dot(u, v), epsilon<TestType>).empty());
    CHECK(std::abs(x.norm() - norm(u)) <= 64 * epsilon<TestType> * norm(u));
    y.scale(scalar<TestType>(alpha));
    y.add_scaled(scalar<TestType>(-alpha), x);
    const Expected expected = combine(alpha, combine(-1, {u, std::vector(n, 2.0)}, v), Numbers(n));
    CHECK(mismatch(numbers_of(y), expected, epsilon<TestType>).empty());
    y.fill(2);
    CHECK((numbers_of(y) == Numbers(n, 2)));
  }
}

SCALAR_TEST_CASE("A norm neither overflows nor underflows, and shows a NaN", "[objects]") {
  using Limits = std::numeric_limits<Real<TestType>>;
  for (const double size : {Limits::min(), Limits::max() / 8}) {
    CHECK(std::abs(vector_of<TestType>({3 * size, 0, -4 * size}).norm() / (5 * size) - 1) <=
          4 * epsilon<TestType>);
  }
  CHECK(std::isnan(vector_of<TestType>({1, not_a_number}).norm()));
}

TEST_CASE("The columns of a block share its memory", "[objects]") {
  const auto block = vector_of<float>({1, 2, 3, 4, 5, 6, 7, 8, 9}, 3);
  block.column(1).add_scaled(10, block.column(2));
  CHECK(numbers_of(block) == Numbers{1, 2, 3, 74, 85, 96, 7, 8, 9});
  CHECK_THROWS_AS(block.column(3), InvalidArgument);
  CHECK_THROWS_AS(block.column(-1), InvalidArgument);
}

TEST_CASE("Sizes that make no sense are refused", "[objects]") {
  CHECK_THROWS_AS(LocalVector<double>(-1, 0.0, tested()), InvalidArgument);
  CHECK_THROWS_AS(LocalMatrix<double>(2, -1, tested()), InvalidArgument);
  CHECK_THROWS_AS(vector_of<double>({1, 2, 3}, 2), InvalidArgument);
  CHECK_THROWS_AS(vector_of<double>({1, 2, 3}, 0), InvalidArgument);
  CHECK_THROWS_AS(vector_of<double>({1, 2}).dot(vector_of<double>({1})), InvalidArgument);
  CHECK_THROWS_AS(vector_of<double>({1, 2}).add_scaled(1, vector_of<double>({1})), InvalidArgument);
}

TEST_CASE("A vector is cloned between any two backends and precisions", "[backends]") {
  const Numbers real = {1, -0.5, 3, 1024}, complex = {{1, 2}, {-0.25, 8}};
  for (const BackendPtr& from : places()) {
    for (const BackendPtr& to : places()) {
      const auto x = vector_of<double>(real, 2, from);
      auto same = x.clone(to);
      CHECK((same.backend() == to && same.columns() == 2 && numbers_of(same) == real));
      same.fill(0);
      CHECK(numbers_of(x.clone<float>(to).clone<double>(from)) == real);
      CHECK(numbers_of(x.clone<ComplexFloat>(to)) == real);
      CHECK(numbers_of(x.clone<ComplexDouble>(to)) == real);
      CHECK(numbers_of(x.clone<float>().clone<ComplexFloat>(to)) == real);
      CHECK(numbers_of(x.clone<float>().clone<ComplexDouble>(to)) == real);
      const auto z = vector_of<ComplexDouble>(complex, 1, from);
      CHECK(numbers_of(z.clone<ComplexFloat>(to).clone<ComplexDouble>(from)) == complex);
    }
  }
}

TEST_CASE("A matrix is cloned in its format between any two backends and precisions", "[backends]") {
  const Triplets reference = Random().by_rows(21, 17, [](Index i) { return i == 3 ? 17 : i % 4; });
  for (const BackendPtr& from : places()) {
    for (const BackendPtr& to : places()) {
      for (const Format format : all_formats) {
        const auto a = matrix_of<double>(reference, format, from);
        auto same = a.clone(to);
        const auto other = a.clone<ComplexFloat>(to);
        CHECK((same.format() == format && same.backend() == to && other.format() == format &&
               other.backend() == to));
        same.scale(2);
        check_product(same, scaled(reference, 2));
        check_product(other, reference);
        check_entries(a, reference);
      }
    }
  }
}

TEST_CASE("A value too large for the new precision is an error that changes nothing", "[backends]") {
  auto x = vector_of<float>({1, 2});
  CHECK_THROWS_AS(x.copy_from(vector_of<double>({5, 1e39})), InvalidArgument);
  CHECK_THROWS_AS(vector_of<ComplexDouble>({{0, -1e39}}).clone<ComplexFloat>(), InvalidArgument);
  CHECK(numbers_of(x) == Numbers{1, 2});
  x.copy_from(vector_of<double>({infinity, 1e-300}));
  CHECK(numbers_of(x) == Numbers{infinity, 0});
  auto a = matrix_of<float>(laplacian({2, 2}));
  CHECK_THROWS_AS(a.copy_from(matrix_of<double>({1, 1, {{0, 0, 1e39}}})), InvalidArgument);
  check_entries(a, laplacian({2, 2}));
}

TEST_CASE("Objects move between backends in every format, at once or in the background", "[backends]") {
  const bool async = GENERATE(false, true);
  const Triplets reference = laplacian({23, 19});
  const Numbers values = Random().numbers(100'000);
  for (const Format format : all_formats) {
    auto a = matrix_of<double>(reference, format, host_backend());
    auto x = vector_of<double>(values, 2, host_backend());
    a.optimize();
    for (const BackendPtr& target : {tested(), make_backend("emulated"), tested(), host_backend()}) {
      async ? a.move_to_async(target) : a.move_to(target);
      async ? x.move_to_async(target) : x.move_to(target);
      CHECK((a.backend() == target && a.format() == format && x.backend() == target && x.columns() == 2));
      check_product(a, reference);
      check_product(a, reference, 1, Transpose::plain);
      CHECK((numbers_of(x) == values));
    }
  }
}

TEST_CASE("A move in the background sees earlier work, and may be overtaken or abandoned", "[backends]") {
  LocalVector<double> x(1'000'000, 1.0), abandoned(1'000'000, 1.0);
  abandoned.move_to_accelerator_async();
  abandoned = {};
  for (int round = 0; round < 3; ++round) {
    x.move_to_accelerator_async();
    x.scale(2);
    x.move_to_host_async();
  }
  x.wait();
  CHECK(std::count(x.data(), x.data() + x.size(), 8.0) == x.size());
}

TEST_CASE("Operands on different backends are refused", "[backends]") {
  const auto a = matrix_of<double>(laplacian({2, 2}));
  LocalVector<double> here(4, 1.0, tested()), there(4, 1.0, make_backend("emulated"));
  CHECK_THAT(error_of([&] { a.apply(there, here); }), ContainsSubstring("emulated"));
  CHECK_THROWS_AS(a.apply(here, there, Transpose::plain), InvalidArgument);
  CHECK_THROWS_AS(here.dot(there), InvalidArgument);
  CHECK_THROWS_AS(here.add_scaled(1, there), InvalidArgument);
  CHECK_THROWS_AS(solve(a, there, here), InvalidArgument);
  CHECK_THROWS_AS(solve(a, here, there), InvalidArgument);
  const auto foreign = a.clone(there.backend());
  LocalVector<double> x;
  CHECK_THROWS_AS(Cg(a, Jacobi(foreign)).solve(here, x), InvalidArgument);
  CHECK((numbers_of(here) == Numbers(4, 1) && numbers_of(there) == Numbers(4, 1)));
}

// NOLINTBEGIN(bugprone-use-after-move)
TEST_CASE("A moved-from object is empty and can be used again", "[objects]") {
  auto a = matrix_of<double>(laplacian({3, 2}));
  auto x = vector_of<double>({1, 2, 3, 4}, 2);
  const LocalMatrix<double> b = std::move(a);
  const LocalVector<double> y = std::move(x);
  CHECK((a.nonzeros() == 0 && x.size() == 0 && x.rows() == 0 && x.norm() == 0));
  check_entries(a, {});
  a.copy_from(b);
  x.copy_from(y);
  check_product(a, laplacian({3, 2}));
  CHECK(numbers_of(x) == Numbers{1, 2, 3, 4});
}
// NOLINTEND(bugprone-use-after-move)

TEST_CASE("KRYLITH_BACKEND names the first accelerator, which is otherwise the GPU if any", "[backends]") {
  const bool has_gpu =
      std::ranges::any_of(available_backends(), [](const auto& info) { return info.name == "gpu"; });
  const std::string automatic = has_gpu ? "gpu" : "host";
  const char* variable = std::getenv("KRYLITH_BACKEND");
  const std::string name = variable ? variable : "auto";
  CHECK(tested()->info().name == (name == "auto" ? automatic : name.substr(0, name.find(':'))));
  CHECK(make_backend("auto")->info().name == automatic);
  CHECK(error_of<BackendError>([] { make_backend("gpu"); }).empty() == has_gpu);
}

TEST_CASE("One call switches the accelerator, and live objects stay where they are", "[backends]") {
  const RestoreBackend restore;
  set_backend("emulated:1");
  CHECK((backend_info().name == "emulated" && backend_info().device == 1));
  LocalVector<double> x(4, 3.0), y(4, 3.0);
  CHECK(x.backend() == host_backend());
  x.move_to_accelerator();
  CHECK(x.backend() == accelerator());

  set_backend("host", {.threads = 3});
  CHECK((backend_info().name == "host" && backend_info().processors == 3));
  CHECK_THAT((std::ostringstream() << backend_info()).str(), ContainsSubstring("host"));
  y.move_to_accelerator();
  CHECK((y.backend()->is_host() && x.backend()->info().name == "emulated" && x.norm() == 6));
}

TEST_CASE("A backend that does not exist is an error that changes nothing", "[backends]") {
  const BackendPtr before = accelerator();
  CHECK_THAT(error_of<Error>([] { set_backend("abacus"); }), ContainsSubstring("abacus"));
  CHECK_THROWS_AS(set_backend("gpu:99"), BackendError);
  CHECK_THROWS_AS(set_backend("emulated", {.device = 2}), BackendError);
  CHECK_THROWS_AS(set_backend("emulated:x"), Error);
  CHECK_THROWS_AS(set_backend("host", {.threads = -1}), Error);
  CHECK(accelerator() == before);
}

}  // namespace krylith::testing
