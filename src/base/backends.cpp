#include "krylith/base/backends.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cstdlib>
#include <map>
#include <mutex>
#include <ostream>

#include "krylith/gpu/factory.hpp"
#include "krylith/host/backend.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {
namespace {

struct Registry {
  std::recursive_mutex mutex;
  std::shared_ptr<host::HostBackend> host = std::make_shared<host::HostBackend>(0);
  BackendPtr host_handle = host, accelerator;
  std::map<std::string, BackendFactory> factories = {
      {"gpu", gpu::make_backend}, {"host", [](const BackendOptions& options) {
                                     return std::make_shared<host::HostBackend>(options.threads);
                                   }}};
  /// Objects on one device can work together whichever call of set_backend put them there.
  std::map<std::tuple<std::string, int, void*>, BackendPtr> devices;
};

// Never destroyed: a user's static objects may outlive it, and the CUDA runtime may be gone by then.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

/// Moves the device number of "gpu:1" into the options.
std::string split_name(const std::string& text, BackendOptions& options) {
  const std::size_t colon = text.find(':');
  if (colon != std::string::npos) {
    const char* end = text.data() + text.size();
    const auto [stop, error] = std::from_chars(text.data() + colon + 1, end, options.device);
    if (error != std::errc{} || stop != end) fail("backend '{}' needs a device number after the colon", text);
  }
  if (options.device < 0) fail("the device number is {}, but cannot be negative", options.device);
  if (options.threads < 0 || options.threads > 4096)
    fail("the thread count is {}, but must be 0 to 4096", options.threads);
  return text.substr(0, colon);
}

BackendPtr construct(const std::string& name, const BackendOptions& options) {
  const auto& factories = registry().factories;
  if (const auto found = factories.find(name); found != factories.end()) return found->second(options);
  std::string known = "auto";
  for (const auto& entry : factories) known += ", " + entry.first;
  fail("there is no backend '{}'; choose from {}", name, known);
}

BackendPtr shared_instance(const std::string& name, const BackendOptions& options) {
  if (name == "host") return host_backend();
  BackendPtr& instance = registry().devices[{name, options.device, options.stream}];
  if (!instance) instance = construct(name, options);
  return instance;
}

BackendPtr resolve(const std::string& text, BackendOptions options, decltype(construct) get) {
  const std::scoped_lock lock(registry().mutex);
  const std::string name = split_name(text, options);
  if (name != "auto") return get(name, options);
  try {
    return get("gpu", options);
  } catch (const BackendError&) {
    return get("host", options);
  }
}

}  // namespace

void set_backend(const std::string& name, const BackendOptions& options) {
  const std::scoped_lock lock(registry().mutex);
  registry().accelerator = resolve(name, options, shared_instance);
  registry().host->set_threads(options.threads);
}

BackendInfo backend_info() { return accelerator()->info(); }

std::vector<BackendInfo> available_backends() {
  const std::scoped_lock lock(registry().mutex);
  std::vector<BackendInfo> found = {host_backend()->info()};
  for (const auto& [name, factory] : registry().factories) {
    try {
      for (int device = 0; name != "host"; ++device) {
        const BackendInfo info = factory({.device = device})->info();
        if (info.device != device) break;
        found.push_back(info);
      }
    } catch (const BackendError&) {  // That was the last device.
    }
  }
  return found;
}

const BackendPtr& host_backend() { return registry().host_handle; }

BackendPtr accelerator() {
  const std::scoped_lock lock(registry().mutex);
  if (!registry().accelerator) {
    const char* name = std::getenv("KRYLITH_BACKEND");
    try {
      registry().accelerator = resolve(name != nullptr && *name != 0 ? name : "auto", {}, shared_instance);
    } catch (const InvalidArgument& error) {
      fail("KRYLITH_BACKEND: {}", error.what());
    }
  }
  return registry().accelerator;
}

BackendPtr make_backend(const std::string& name, const BackendOptions& options) {
  return resolve(name, options, construct);
}

void register_backend(const std::string& name, BackendFactory factory) {
  const std::scoped_lock lock(registry().mutex);
  if (name == "auto" || !registry().factories.emplace(name, std::move(factory)).second) {
    fail("there is already a backend called '{}'", name);
  }
}

std::ostream& operator<<(std::ostream& out, const BackendInfo& info) {
  const bool host = info.name == "host";
  return out << fmt::format("{}{}: {}, {} {}, {:.1f} GB", info.name,
                            host ? "" : fmt::format(":{}", info.device), info.description, info.processors,
                            host ? "threads" : "multiprocessors", info.memory_bytes / 1e9);
}

}  // namespace krylith
