// Takes the place of the GPU backend in a build without CUDA.
#include "krylith/base/streams.hpp"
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

namespace krylith {

void* native_stream(const Backend& /*backend*/) { return nullptr; }
void wait_for_stream(Backend& /*backend*/, void* /*stream*/) {}
void make_stream_wait(void* /*stream*/, Backend& /*backend*/) {}
void release_unused_memory(Backend& /*backend*/) {}

}  // namespace krylith
