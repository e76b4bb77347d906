#pragma once

#include "krylith/base/backends.hpp"

namespace krylith::gpu {

/// Throws BackendError, with the reason, if there is no such GPU.
BackendPtr make_backend(const BackendOptions& options);

}  // namespace krylith::gpu
