// What only the emulated device can show about vectors: launches, transfers and who frees memory.
#include "../support/emulated_device.hpp"
#include "samples.hpp"

namespace krylith::testing {

TEST_CASE("An expression is one launch with no temporary, and updates never wait", "[vectors]") {
  const auto device = std::make_shared<EmulatedDevice>();
  LocalVector<double> x(100, 1, device), y(100, 2, device), z(100, 0, device);
  const LocalVector<float> w(100, 4, device);
  const IndexMap map(array_of(std::vector<Index>(100), device), 100);
  const auto before = device->counters();
  z = 3 * x + y - w;
  CHECK((device->counters().launches == before.launches + 1 &&
         device->counters().allocations == before.allocations));
  softmax(x, y);
  prefix_sums(y, y);
  gather(y, map, x);
  y.copy_from(w);
  CHECK(device->counters().transfers == before.transfers);
  CHECK(z.get(99) == 1);
  LocalVector<double> on_host(100);
  CHECK_REFUSED(on_host += z, "move them to the same one");
  CHECK_REFUSED(gather(on_host, map, z), "move them to the same one");
  CHECK_REFUSED(dot(on_host, w), "move them to the same one");
}

TEST_CASE("Memory is freed once, by its own backend, whatever the accelerator is by then", "[vectors]") {
  static_assert(!std::is_copy_constructible_v<LocalVector<double>> &&
                !std::is_copy_constructible_v<PackedMatrix<double>>);
  const RestoreBackend restore;
  set_backend("emulated:1");
  const auto& device = dynamic_cast<EmulatedDevice&>(*accelerator());
  const Count before = device.counters().live_bytes;
  {
    LocalVector<double> view;
    {
      LocalVector<double> x(100, 3, accelerator());
      const Array<Index> indices(10, accelerator());
      const std::vector copies(2, Workspace(64, accelerator()));
      view = x.segment(10, 5);
      set_backend("host");
    }
    CHECK((device.counters().live_bytes == before + 800 && sum(view) == 15 &&
           view.backend()->info().device == 1));
  }
  CHECK(device.counters().live_bytes == before);
}

TEST_CASE("Running out of memory leaves the output as it was", "[vectors]") {
  const auto device = std::make_shared<EmulatedDevice>();
  LocalVector<double> x(700, 1, device);
  const PackedMatrix l(Packing::lower_triangular, 700, LocalVector<double>(350 * 701, 2, device).release());
  const std::vector<Work> operations = {[&] { x.resize(900, Resize::kept); }, [&] { prefix_sums(x, x); },
                                        [&] { softmax(x, x); }, [&] { x = x + x + x + x + x; },
                                        [&] { solve_triangular(l, Transpose::none, x, x); }};
  for (const Work& operation : operations) {
    for (Count successes = 0;; ++successes) {
      x = LocalVector<double>(700, 1, device);
      device->fail_allocation_after(successes);
      const bool ran_out = !error_of<OutOfMemory>(operation).empty();
      device->fail_allocation_after(-1);
      CHECK(ran_out == (numbers_of(x) == Numbers(700, 1)));
      if (!ran_out) break;
    }
  }
}

}  // namespace krylith::testing
