#include "krylith/gpu/nvtx.hpp"

#include <nvtx3/nvToolsExt.h>

namespace krylith::gpu {

void push_range(const char* name) { nvtxRangePushA(name); }
void pop_range() { nvtxRangePop(); }

}  // namespace krylith::gpu
