// Finds the emulated device's launcher of a kernel.
#include "emulated_device.hpp"
#include "krylith/kernels/groups.hpp"
#include "krylith/utils/error.hpp"

namespace krylith::testing {
namespace {

Launchers make_launchers() {
  Launchers launchers;
  kernels::for_each_group([&]<class Group>() { add_launchers<Group>(launchers); });
  return launchers;
}

}  // namespace

Work plain_launch(const std::type_info& type, const void* kernel, Count n) {
  static const auto launchers = make_launchers();
  const auto found = launchers.find(type);
  if (found == launchers.end()) throw BackendError(std::string(type.name()) + " is in no group of kernels");
  const auto* first = static_cast<const std::byte*>(kernel);
  return [n, launcher = found->second, copy = std::vector(first, first + found->second.kernel_bytes)] {
    launcher.run(copy.data(), n);
  };
}

}  // namespace krylith::testing
