// Orders a backend's work with a caller's other CUDA streams. Streams are cudaStream_t, passed as void* so
// that this needs no CUDA header. On a backend that is not a GPU, these do nothing.
#pragma once

#include "krylith/base/backend.hpp"

namespace krylith {

/// Where the backend queues its work. Null if it is not a GPU.
[[nodiscard]] void* native_stream(const Backend& backend);

/// The backend's later work waits for what `stream` holds now. The host does not wait. Null is the legacy
/// default stream.
void wait_for_stream(Backend& backend, void* stream);

/// The stream's later work waits for what the backend has queued. The host does not wait.
void make_stream_wait(void* stream, Backend& backend);

/// Waits for the backend's stream, and hands the free blocks of its pool back to the device.
void release_unused_memory(Backend& backend);

}  // namespace krylith
