// Every kernel in its plain form, on one CPU thread: where a new backend starts. A target that includes this
// calls krylith_compile_kernel_groups(<target>) in CMake. See docs/backends.md.
#pragma once

#include <map>
#include <typeindex>

#include "krylith/kernels/groups.hpp"
#include "krylith/utils/error.hpp"
#include "krylith/utils/types.hpp"

namespace krylith::plugin {

struct PlainLauncher {
  std::size_t kernel_bytes;  ///< What a backend must copy if it runs the kernel later
  void (*run)(const void* kernel, Count n);
};
using PlainLaunchers = std::map<std::type_index, PlainLauncher>;

/// Defined for each group by plain_group.hpp.
template <class Group>
void add_plain_launchers(PlainLaunchers& launchers);

/// For the type that Backend::launch is given.
inline const PlainLauncher& plain_launcher(const std::type_info& type) {
  static const PlainLaunchers launchers = [] {
    PlainLaunchers all;
    kernels::for_each_group([&]<class Group>() { add_plain_launchers<Group>(all); });
    return all;
  }();
  const auto found = launchers.find(type);
  if (found == launchers.end()) throw BackendError(std::string(type.name()) + " is in no group of kernels");
  return found->second;
}

}  // namespace krylith::plugin
