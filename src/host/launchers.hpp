// The host's table from a kernel's type to the function that runs it.
#pragma once

#include <typeindex>
#include <unordered_map>

#include "krylith/utils/types.hpp"

namespace krylith::host {

using Launchers = std::unordered_map<std::type_index, void (*)(const void* kernel, Count n, int threads)>;

/// Defined once for each group of kernels, by compile_group.hpp.
template <class Group>
void add_launchers(Launchers& launchers);

}  // namespace krylith::host
