// Nested, named ranges on the timeline of NVIDIA's profilers. Without CUDA they do nothing.
#pragma once

namespace krylith::gpu {

void push_range(const char* name);
void pop_range();

}  // namespace krylith::gpu
