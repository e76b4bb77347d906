// Compiles the group of kernels KRYLITH_GROUP for the GPU.
#include "krylith/gpu/private_products.cuh"
#include "krylith/gpu/products.cuh"
#include "krylith/gpu/row_fold.cuh"
#if __has_include(KRYLITH_TWINS)
#include KRYLITH_TWINS
#endif

namespace krylith::gpu {
namespace {

template <class K>
void launch(const void* erased, Count n, const Queue& queue) {
  launch_kernel(*static_cast<const K*>(erased), n, queue);
}

struct AddLauncher {
  Launchers& launchers;

  template <class K>
  void operator()() const {
    launchers[typeid(K)] = launch<K>;
  }
};

}  // namespace

template <>
void add_launchers<kernels::KRYLITH_GROUP>(Launchers& launchers) {
  kernels::KRYLITH_GROUP::for_each(AddLauncher{launchers});
}

}  // namespace krylith::gpu
