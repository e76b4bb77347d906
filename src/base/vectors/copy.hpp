// Copies between arrays of one size, which are the same or lie apart. Nothing here checks that.
#pragma once

#include "krylith/base/vectors/support.hpp"
#include "krylith/kernels/vectors/updates.hpp"

namespace krylith {

/// Within a GPU, a kernel starts sooner than the driver's copy, and runs faster. On a CPU it can write past
/// the caches.
template <class From, class To>
void copy_values(const Array<From>& from, const Array<To>& to) {
  Backend& backend = *to.backend();
  const bool is_local = same_place(backend, *from.backend()), is_large = outgrows_caches(to);
  if constexpr (std::is_same_v<From, To>) {
    if (!is_local || (backend.is_host() && !is_large)) return from.copy_to(to.data(), backend);
  }
  if (!is_local) return copy_values(from.clone(to.backend()), to);
  const ProfileScope scope("copy", backend, from.bytes() + to.bytes());
  backend.run(to.size(), kernels::Each<kernels::CopyValues<From, To>>{{from, to}, is_large});
}

}  // namespace krylith
