#include <sstream>

#include "support/emulated_device.hpp"
#include "support/support.hpp"

namespace krylith::testing {
namespace {

Profile profile_of(const std::function<void()>& work) {
  struct Off {
    ~Off() { set_profiling(false); }
  } const off;
  take_profile();
  set_profiling(true);
  work();
  return take_profile();
}

/// The calls and bytes of the operations whose names start like this.
std::pair<Count, Count> totals(const Profile& profile, std::string_view start) {
  std::pair<Count, Count> sums;
  for (const ProfileEntry& entry : profile) {
    if (entry.operation.starts_with(start)) sums.first += entry.calls, sums.second += entry.bytes;
  }
  return sums;
}

auto counted(Count calls, Count bytes) { return std::pair(calls, bytes); }

}  // namespace

TEST_CASE("The profile has the calls, time and bytes of each operation and transfer", "[profiler]") {
  LocalVector<double> x(1000, 1), y(1000, 2, tested());
  const Profile profile = profile_of([&] {
    x.move_to(tested());
    for (int i = 0; i < 3; ++i) y += 2 * x;
    CHECK(dot(x, y) == 8000);
    y.move_to_host_async();
    y.wait();
  });
  CHECK(totals(profile, "sum of 2 vectors") == counted(3, 3 * 24000));
  CHECK(totals(profile, "dot") == counted(1, 16000));
  const bool on_host = tested()->is_host();
  CHECK(totals(profile, "transfer from host") == (on_host ? counted(0, 0) : counted(1, 8000)));
  CHECK(totals(profile, "transfer to host") == (on_host ? counted(0, 0) : counted(2, 8008)));
  CHECK(profile.size() == (on_host ? 2 : 4));
  CHECK(std::ranges::is_sorted(profile, std::greater(), &ProfileEntry::seconds));
  CHECK((profile.back().seconds > 0 && profile[0].backend.starts_with(tested()->info().name)));
}

TEST_CASE("The profiler notes nothing when it is off, and recovers from an error", "[profiler]") {
  LocalVector<double> x(10, -1, tested());
  const Profile profile = profile_of([&] {
    CHECK_THROWS_AS(logarithm(x, x), InvalidArgument);
    x.fill(1);
    set_profiling(false);
    x.fill(2);
  });
  CHECK(totals(profile, "fill") == counted(1, 80));
  CHECK(take_profile().empty());
}

TEST_CASE("A profiled solve shows each product and kernel, and gives the same answer", "[profiler]") {
  const auto a = matrix_of<double>(laplacian({12, 12}), Format::csr);
  const LocalVector<double> b(144, 1, tested());
  LocalVector<double> plain, profiled;
  const SolveResult result = solve(a, b, plain);
  const Profile profile = profile_of([&] { CHECK(solve(a, b, profiled).iterations == result.iterations); });
  CHECK(numbers_of(profiled) == numbers_of(plain));
  const auto [products, bytes] = totals(profile, "product, csr");
  CHECK((products >= result.iterations && bytes == products * a.product_bytes()));
  CHECK(totals(profile, "Cg").first >= result.iterations);
}

TEST_CASE("The profile misses no transfer", "[profiler]") {
  const auto device = std::make_shared<EmulatedDevice>();
  const Profile profile = profile_of([&] {
    const auto a = matrix_of<double>(laplacian({12, 12}), device);
    LocalVector<double> x;
    CHECK(solve(a, vector_of<double>(Numbers(144, 1), 1, device), x).converged());
  });
  CHECK(totals(profile, "transfer") ==
        counted(device->counters().transfers, device->counters().transferred_bytes));
}

TEST_CASE("A profile prints as a table", "[profiler]") {
  const Profile profile = {{"dot", "gpu:0", 3, 0.002, 4000000}, {"Fill<int>", "host", 1, 0.0005, 0}};
  CHECK((std::ostringstream() << profile).str() ==
        "   calls          ms          bytes     GB/s  backend    operation\n"
        "       3       2.000        4000000      2.0  gpu:0      dot\n"
        "       1       0.500              -        -  host       Fill<int>\n");
}

}  // namespace krylith::testing
