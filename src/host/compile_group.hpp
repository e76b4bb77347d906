// Compiles the group of kernels KRYLITH_GROUP for the host, once for each instruction set. Highway includes
// this file again for each, and picks among them at run time.
#include <algorithm>
#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "krylith/host/launchers.hpp"
#include "krylith/host/parallel.hpp"
#include "krylith/kernels/groups.hpp"
#include "krylith/kernels/product.hpp"
#include "krylith/kernels/spgemm.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "krylith/host/compile_group.hpp"
#include <hwy/foreach_target.h>
// The order matters.
#include <hwy/highway.h>

#if __has_include(KRYLITH_TWINS)
#include KRYLITH_TWINS
#endif
#include "krylith/host/launch-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace krylith::host::HWY_NAMESPACE {
namespace {

/// The baseline compiles every kernel; a wider instruction set, only those that gain from it.
void add_group(Launchers& launchers) {
  kernels::KRYLITH_GROUP::for_each([&]<class K>() {
    // NOLINTNEXTLINE(misc-redundant-expression): equal for one of the instruction sets only
    if constexpr (HWY_TARGET == HWY_STATIC_TARGET || is_tuned<K>) launchers[typeid(K)] = launch<K>;
  });
}

}  // namespace
}  // namespace krylith::host::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace krylith::host {

HWY_EXPORT(add_group);

template <>
void add_launchers<kernels::KRYLITH_GROUP>(Launchers& launchers) {
  HWY_STATIC_DISPATCH(add_group)(launchers);
  HWY_DYNAMIC_DISPATCH(add_group)(launchers);
}

}  // namespace krylith::host
#endif
