// Facts about the use of a device that only the emulated one can show: launches, transfers and memory.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "solvers/system.hpp"
#include "support/emulated_device.hpp"

namespace krylith::testing {
namespace {

using Counters = EmulatedDevice::Counters;

struct OnDevice {
  Counters cost_of(const Work& work) const {
    device->synchronize();
    const Counters before = device->counters();
    work();
    device->synchronize();
    const Counters after = device->counters();
    return {after.launches - before.launches,
            after.transfers - before.transfers,
            after.transferred_bytes - before.transferred_bytes,
            after.allocations - before.allocations,
            after.allocated_bytes - before.allocated_bytes,
            after.live_bytes - before.live_bytes};
  }

  /// Whether the work ran out of memory when the device failed it after this many allocations.
  bool runs_out(Count successes, const Work& work) const {
    CAPTURE(successes);
    device->fail_allocation_after(successes);
    const bool threw = !error_of<OutOfMemory>(work).empty();
    device->fail_allocation_after(-1);
    return threw;
  }

  std::shared_ptr<EmulatedDevice> device = std::make_shared<EmulatedDevice>();
};

bool crashes(const Work& work) {
  const pid_t child = fork();
  if (child == 0) {
    for (const int signal : {SIGSEGV, SIGABRT}) std::signal(signal, [](int) { _exit(1); });
    close(STDERR_FILENO);
    work();
    _exit(0);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return status != 0;
}

}  // namespace

TEST_CASE_METHOD(OnDevice, "The emulated device traps host access and overruns, and poisons memory",
                 "[device]") {
  const Array<double> memory(12, device);
  const auto fill = [&](Count n) {
    LocalVector<double>(Array<double>(12, device).slice(0, n)).fill(0);
    device->synchronize();
  };
  CHECK(std::isnan(memory.get(3)));
  CHECK(crashes([&] { *static_cast<volatile double*>(memory.data()) = 1; }));
  CHECK(!crashes([&] { fill(12); }));
  CHECK(crashes([&] { fill(13); }));
}

TEST_CASE_METHOD(OnDevice, "A Jacobi-CG iteration is three launches and no transfer", "[device]") {
  const System<double> system(laplacian({90, 80}), device);
  Cg cg(system.a, Jacobi(system.a));
  const auto cost_of_solve = [&](int iterations) {
    cg.options().max_iterations = iterations;
    LocalVector<double> x(system.a.rows(), 0.0, device);
    return cost_of([&] { CHECK(cg.solve(system.b, x).iterations == iterations); });
  };
  cost_of_solve(200);
  const Counters shorter = cost_of_solve(40), longer = cost_of_solve(200);
  CHECK(longer.launches - shorter.launches == 3 * 160);
  CHECK(longer.transfers - shorter.transfers <= 160 / 16);  // The host looks in once a batch.
  CHECK(longer.allocations == shorter.allocations);
  CHECK(longer.allocated_bytes < system.b.array().bytes());
}

TEST_CASE_METHOD(OnDevice, "A product in any format needs no transfer and no memory", "[device]") {
  const LocalVector<double> x(100, 1.0, device);
  LocalVector<double> y(100, 0.0, device);
  for (const Format format : all_formats) {
    CAPTURE(format);
    const auto a = matrix_of<double>(laplacian({10, 10}), format, device);
    a.apply(x, y);
    const Counters cost = cost_of([&] { a.apply_add(2, x, y); });
    CHECK((cost.launches == 1 && cost.transfers == 0 && cost.allocations == 0));
  }
}

TEST_CASE_METHOD(OnDevice, "Conversions run where the data lives", "[device]") {
  const Triplets reference = laplacian({40, 30});
  for (const Format from : all_formats) {
    for (const Format to : all_formats) {
      CAPTURE(from, to);
      auto a = matrix_of<double>(reference, from, device);
      const Counters cost = cost_of([&] { a.convert_to(to); });
      CHECK(cost.transferred_bytes < 8 * reference.rows);
    }
  }
}

TEST_CASE_METHOD(OnDevice, "A refused conversion allocates less than the matrix holds", "[device]") {
  constexpr Index n = 20'000;
  auto a = matrix_of<double>(Random().by_rows(n, n, [](Index i) { return i == 7 ? n : 4; }), device);
  for (const Format to : {Format::dense, Format::ell, Format::dia, Format::bcsr}) {
    const Counters cost =
        cost_of([&] { CHECK_THROWS_AS(a.convert_to(to, {.block_size = 16}), ConversionRefused); });
    CHECK(cost.allocated_bytes < a.product_bytes());
    CHECK(cost.live_bytes == 0);
  }
}

TEST_CASE_METHOD(OnDevice, "A move in the background lets other work go on", "[device]") {
  const Triplets reference = laplacian({30, 20});
  auto a = matrix_of<double>(reference, host_backend());
  LocalVector<double> arriving(100, 1.0), leaving(100, 2.0, device), resident(100, 3.0, device);
  {
    const auto held = device->hold_deferred_copies();
    const Counters cost = cost_of([&] {
      a.move_to_async(device);
      arriving.move_to_async(device);
      leaving.move_to_host_async();
    });
    CHECK(cost.transfers == 0);
    CHECK(resident.norm() == 30);
  }
  CHECK((arriving.norm() == 10 && leaving.norm() == 20));
  check_product(a, reference);
}

TEST_CASE_METHOD(OnDevice, "A conversion that runs out of memory leaves the matrix and leaks nothing",
                 "[device]") {
  const Triplets reference = Random().by_rows(20, 20, [](Index i) { return i == 3 ? 20 : i % 4; });
  for (const Format from : all_formats) {
    for (const Format to : all_formats) {
      CAPTURE(from, to);
      for (Count n = 0;; ++n) {
        REQUIRE(device->counters().live_bytes == 0);
        auto a = matrix_of<double>(reference, from, device);
        const bool failed = runs_out(n, [&] { a.convert_to(to); });
        CHECK(a.format() == (failed ? from : to));
        check_product(a, reference);
        if (!failed) break;
      }
    }
  }
}

TEST_CASE_METHOD(OnDevice, "Optimizing, transposing and moving survive running out of memory", "[device]") {
  const Triplets reference = GENERATE(false, true) ? laplacian({70, 60}) : Random().mesh(3000, 2);
  const int action = GENERATE(0, 1, 2);
  for (Count n = 0;; ++n) {
    REQUIRE(device->counters().live_bytes == 0);
    auto a = matrix_of<double>(reference, action == 2 ? host_backend() : device);
    LocalVector<double> x(a.rows(), 1.0, device), y;
    const bool failed = runs_out(n, [&] {
      if (action == 0) a.optimize();
      if (action == 1) a.apply(x, y, Transpose::plain);
      if (action == 2) a.move_to_async(device);
    });
    check_product(a, reference);
    check_product(a, reference, 1, Transpose::plain);
    if (!failed) break;
  }
}

TEST_CASE_METHOD(OnDevice, "A solver that runs out of memory stays usable and leaks nothing", "[device]") {
  for (const Method method : all_methods) {
    CAPTURE(method);
    Count n = 0;
    for (;; ++n) {
      REQUIRE(device->counters().live_bytes == 0);
      const System<double> system(method, {9, 8}, device);
      LocalVector<double> x(system.a.rows(), 1.0, device);
      std::optional<KrylovSolver<double>> solver;
      const bool failed = runs_out(n, [&] {
        const Jacobi jacobi(system.a);
        solver.emplace(method, system.a, &jacobi);
        static_cast<void>(solver->solve(system.b, x));
      });
      if (!failed) break;
      CHECK(numbers_of(x) == Numbers(x.size(), 1));
      system.check(solver ? *solver : Gmres(system.a));
    }
    CHECK(n > 0);
  }
}

TEST_CASE_METHOD(OnDevice, "An AMG-CG iteration makes no transfer and no allocation", "[device]") {
  const System<double> system(laplacian({30, 28}), device);
  for (const Cycle cycle : all_cycles) {
    for (const Smoother smoother : {Smoother::jacobi, Smoother::gauss_seidel}) {
      CAPTURE(cycle, smoother);
      const Amg amg(system.a, {.coarsening = Coarsening::aggregation,
                               .cycle = cycle,
                               .smoother = {smoother, 1},
                               .coarsest_rows = 20});
      Cg cg(system.a, amg, {.relative_tolerance = 1e-14});
      const auto cost_of_solve = [&](int iterations) {
        cg.options().max_iterations = iterations;
        LocalVector<double> x(system.a.rows(), 0.0, device);
        return cost_of([&] { CHECK(cg.solve(system.b, x).iterations == iterations); });
      };
      cost_of_solve(18);
      const Counters shorter = cost_of_solve(2), longer = cost_of_solve(18);
      CHECK(longer.transfers - shorter.transfers <= 16 / 4);  // The host looks in once a batch.
      CHECK(longer.allocations == shorter.allocations);
    }
  }
}

TEST_CASE_METHOD(OnDevice, "Multigrid is set up and updated where the matrix lives", "[device]") {
  for (const Coarsening coarsening : all_coarsenings) {
    CAPTURE(coarsening);
    REQUIRE(device->counters().live_bytes == 0);
    const auto a = matrix_of<double>(laplacian({200, 150}), device);
    Amg amg(a, {.coarsening = coarsening, .coarsest_rows = 40});
    CHECK(cost_of([&] { static_cast<void>(amg.summary()); }).transferred_bytes < a.rows());
    const Counters first = cost_of([&] { amg.update(a); }), later = cost_of([&] { amg.update(a); });
    CHECK(later.transferred_bytes < a.rows());
    CHECK(later.launches < first.launches);
    CHECK(later.live_bytes == 0);
  }
  CHECK(device->counters().live_bytes == 0);
}

TEST_CASE_METHOD(OnDevice, "Multigrid that runs out of memory stays usable and leaks nothing", "[device]") {
  const Coarsening coarsening = GENERATE(from_range(all_coarsenings));
  const bool updating = GENERATE(false, true);
  CAPTURE(coarsening, updating);
  Count n = 0;
  for (;; ++n) {
    REQUIRE(device->counters().live_bytes == 0);
    const System<double> system(laplacian({6, 5}), device);
    Amg amg(system.a, {.coarsening = coarsening, .coarsest_rows = 15});
    if (updating) amg.update(system.a);
    const bool failed =
        runs_out(n, [&] { updating ? amg.update(system.a) : static_cast<void>(amg.summary()); });
    system.check(Cg(system.a, amg));
    REQUIRE(amg.summary().levels.size() > 1);
    if (!failed) break;
  }
  CHECK(n > 0);
}

}  // namespace krylith::testing
