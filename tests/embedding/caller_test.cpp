// The library inside a program that has its own threads and its own device memory.
#include <omp.h>

#include <filesystem>
#include <thread>

#include "krylith/base/streams.hpp"
#include "solvers/system.hpp"
#include "support/emulated_device.hpp"

// The tests are compiled without OpenMP, so a parallel region is opened as the compiler would open it.
extern "C" void GOMP_parallel(void (*body)(void*), void* data, unsigned threads, unsigned flags);

namespace krylith::testing {
namespace {

void in_parallel(int threads, std::function<void()> body) {
  GOMP_parallel([](void* erased) { (*static_cast<std::function<void()>*>(erased))(); }, &body, threads, 0);
}

/// OpenMP's settings and its team belong to the thread, so those of the other tests stay as they are.
void on_new_thread(const std::function<void()>& body) { std::thread(body).join(); }

std::ptrdiff_t live_threads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

std::vector<double> solution(const LocalMatrix<double>& a, const LocalVector<double>& b) {
  LocalVector<double> x;
  return solve(a, b, x, {.preconditioner = Preconditioner::amg}).converged() ? x.to_vector()
                                                                             : std::vector<double>{};
}

}  // namespace

TEST_CASE("A solve uses the threads that the caller set, and changes no OpenMP setting", "[backends]") {
  const System<double> system(laplacian({150, 150}), host_backend());
  const auto settings = [] {
    return std::array{omp_get_max_threads(), omp_get_dynamic(), omp_get_max_active_levels()};
  };
  std::vector<std::vector<double>> answers;
  std::vector<std::ptrdiff_t> started;
  bool unchanged = true;
  on_new_thread([&] {
    const std::ptrdiff_t before = live_threads();
    for (const int threads : {1, 3}) {
      omp_set_num_threads(threads);
      const auto given = settings();
      answers.push_back(solution(system.a, system.b));
      started.push_back(live_threads() - before);
      LocalVector<double>(1 << 18, 1, make_backend("host", {.threads = 1})).scale(2);
      unchanged = unchanged && settings() == given;
    }
  });
  CHECK((started[0] <= 0 && started[1] - started[0] == 2));
  CHECK(unchanged);
  CHECK((!answers[0].empty() && answers[0] == answers[1]));
}

TEST_CASE("Threads of a caller's parallel region solve with one shared matrix", "[backends]") {
  const System<double> system(laplacian({150, 150}), host_backend());
  for (const int levels : {1, 2}) {
    const LocalMatrix<double> shared = system.a.clone();
    std::array<std::vector<double>, 3> answers;
    std::array<int, 3> teams{};
    on_new_thread([&] {
      omp_set_max_active_levels(levels);
      omp_set_num_threads(2);
      in_parallel(3, [&] {
        teams[omp_get_thread_num()] = shared.backend()->info().processors;
        answers[omp_get_thread_num()] = solution(shared, system.b);
      });
    });
    const std::vector<double> alone = solution(system.a, system.b);
    REQUIRE(!alone.empty());
    CHECK((answers == std::array{alone, alone, alone}));
    CHECK(teams == std::array{levels, levels, levels});
  }
}

TEST_CASE("A dropped view waits for the device only if the memory is the caller's", "[device]") {
  struct Watched : EmulatedDevice {
    void synchronize() override { ++waits, EmulatedDevice::synchronize(); }
    int waits = 0;
  };
  const auto device = std::make_shared<Watched>();
  const FunctionOperator<double> twice(
      100, 100, [](const LocalVector<double>& x, LocalVector<double>& y) { y = 2.0 * x; },
      {.backend = device});
  LocalVector<double> x(100, 1, device), y(100, 0, device);
  device->waits = 0;
  twice.apply(x, y);
  CHECK(device->waits == 0);
  CHECK(y.get(99) == 2);

  void* theirs = device->allocate(800);
  device->waits = 0;
  LocalVector<double>(Array<double>::view(static_cast<double*>(theirs), 100, device)).fill(1);
  CHECK(device->waits == 1);
  device->release(theirs, 800);
  CHECK(native_stream(*device) == nullptr);
}

}  // namespace krylith::testing
