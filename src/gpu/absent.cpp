// Takes the place of the GPU backend in a build without CUDA.
#include "krylith/gpu/factory.hpp"
#include "krylith/gpu/nvtx.hpp"
#include "krylith/utils/error.hpp"

namespace krylith::gpu {

BackendPtr make_backend(const BackendOptions& /*options*/) {
  throw BackendError("no GPU is available: this build of Krylith has no CUDA support");
}

void push_range(const char* /*name*/) {}
void pop_range() {}

}  // namespace krylith::gpu
