#include "krylith/base/profiler.hpp"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <map>
#include <mutex>

#include "krylith/gpu/nvtx.hpp"
#include "krylith/utils/stopwatch.hpp"

namespace krylith {

struct ProfileScope::Call {
  std::string operation, place;
  Count bytes;
  Backend* awaited;
  Call* outer;
  double inner_seconds = 0;
  Stopwatch stopwatch = {};
};

namespace {

struct Totals {
  std::mutex mutex;
  std::map<std::pair<std::string, std::string>, ProfileEntry> entries;
};

// Never destroyed, as a user's static objects may outlive it.
Totals& totals() {
  static auto* const instance = new Totals;
  return *instance;
}

thread_local ProfileScope::Call* innermost = nullptr;

ProfileScope::Call* start(std::string operation, Backend& backend, Count bytes, bool waits = true) {
  if (waits) backend.synchronize();
  const BackendInfo info = backend.info();
  std::string place = backend.is_host() ? info.name : fmt::format("{}:{}", info.name, info.device);
  innermost = new ProfileScope::Call{std::move(operation), std::move(place), bytes,
                                     waits ? &backend : nullptr, innermost};
  gpu::push_range(innermost->operation.c_str());
  return innermost;
}

std::string readable_name(const std::type_info& type) {
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), std::free);
  std::string name = demangled ? demangled.get() : type.name();
  for (const std::string_view noise : {"krylith::", "kernels::", "std::", " "}) {
    for (std::size_t at = 0; (at = name.find(noise, at)) != std::string::npos;) name.erase(at, noise.size());
  }
  return name;
}

[[maybe_unused]] const bool asked_by_environment = [] {
  const char* value = std::getenv("KRYLITH_PROFILE");
  if (value == nullptr || *value == 0 || std::string_view(value) == "0") return false;
  set_profiling(true);
  return std::atexit([] { std::cerr << take_profile(); }) == 0;
}();

}  // namespace

void set_profiling(bool on) { detail::profiling = on; }

Profile take_profile() {
  const std::scoped_lock lock(totals().mutex);
  Profile profile;
  for (auto& [key, entry] : std::exchange(totals().entries, {})) profile.push_back(std::move(entry));
  std::ranges::stable_sort(profile, std::greater(), &ProfileEntry::seconds);
  return profile;
}

std::ostream& operator<<(std::ostream& out, const Profile& profile) {
  constexpr auto line = "{:>8} {:>11} {:>14} {:>8}  {:<10} {}\n";
  out << fmt::format(line, "calls", "ms", "bytes", "GB/s", "backend", "operation");
  for (const ProfileEntry& entry : profile) {
    const bool has_bytes = entry.bytes > 0;
    out << fmt::format(line, entry.calls, fmt::format("{:.3f}", entry.seconds * 1e3),
                       has_bytes ? std::to_string(entry.bytes) : "-",
                       has_bytes ? fmt::format("{:.1f}", entry.bytes / entry.seconds / 1e9) : "-",
                       entry.backend, entry.operation);
  }
  return out;
}

void ProfileScope::open(std::string_view operation, Backend& backend, Count bytes) {
  if (innermost == nullptr) call_ = start(std::string(operation), backend, bytes);
}

void ProfileScope::open(const std::type_info& kernel, Backend& backend) {
  if (innermost == nullptr) call_ = start(readable_name(kernel), backend, 0);
}

void ProfileScope::open(Transfer transfer, Backend& backend, Count bytes, bool in_background) {
  if (transfer == Transfer::within) return open("copy", backend, 2 * bytes);
  call_ = start(transfer == Transfer::to_host ? "transfer to host" : "transfer from host", backend, bytes,
                !in_background);
}

void ProfileScope::close() noexcept {
  const std::unique_ptr<Call> call(call_);
  innermost = call->outer;
  try {
    if (call->awaited != nullptr) call->awaited->synchronize();
    const double seconds = call->stopwatch.lap();
    if (call->outer != nullptr) call->outer->inner_seconds += seconds;
    const std::scoped_lock lock(totals().mutex);
    ProfileEntry& entry = totals().entries[{call->operation, call->place}];
    entry.operation = call->operation, entry.backend = call->place;
    ++entry.calls, entry.seconds += seconds - call->inner_seconds, entry.bytes += call->bytes;
  } catch (const std::exception&) {  // A failed device reports again on its next use.
  }
  gpu::pop_range();
}

}  // namespace krylith
