// Turns a launch into work that the emulated device can put off.
#include "emulated_device.hpp"
#include "krylith/plugin/plain.hpp"

namespace krylith::testing {

Work plain_launch(const std::type_info& type, const void* kernel, Count n) {
  const plugin::PlainLauncher& launcher = plugin::plain_launcher(type);
  const auto* first = static_cast<const std::byte*>(kernel);
  return [n, run = launcher.run, copy = std::vector(first, first + launcher.kernel_bytes)] {
    run(copy.data(), n);
  };
}

}  // namespace krylith::testing
