// Choosing a backend by name: "host", "gpu", "auto" (the GPU if there is one), or a registered name.
#pragma once

#include <iosfwd>
#include <vector>

#include "krylith/base/backend.hpp"

namespace krylith {

struct BackendOptions {
  int device = 0;
  int threads = 0;         ///< On the host. Zero follows OpenMP's settings.
  void* stream = nullptr;  ///< A cudaStream_t to queue all work on, in place of one of our own
};

/// Says what "the accelerator" is from now on, and how many threads the host uses. Live objects stay where
/// they are. A name may end in a device number, as in "gpu:1". Until the first call, the variable
/// KRYLITH_BACKEND gives the name, or else it is "auto". Throws BackendError if there is no such device.
void set_backend(const std::string& name, const BackendOptions& options = {});

/// Describes the accelerator.
BackendInfo backend_info();

/// The host and every device that works here.
std::vector<BackendInfo> available_backends();

/// Where new objects start.
const BackendPtr& host_backend();

/// Where move_to_accelerator() goes. It is the host if there is no GPU.
BackendPtr accelerator();

/// A backend with its own queue and memory pool, so that its work runs beside that of the others.
BackendPtr make_backend(const std::string& name, const BackendOptions& options = {});

using BackendFactory = std::function<BackendPtr(const BackendOptions&)>;

/// Adds a backend. The factory throws BackendError for a device that does not exist.
void register_backend(const std::string& name, BackendFactory factory);

std::ostream& operator<<(std::ostream& out, const BackendInfo& info);

}  // namespace krylith
