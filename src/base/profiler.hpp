// Calls, time and bytes by operation, and NVTX ranges. KRYLITH_PROFILE=1 turns it on for a whole program,
// and prints the table to standard error at its end.
#pragma once

#include <atomic>
#include <iosfwd>
#include <string_view>
#include <vector>

#include "krylith/base/backend.hpp"

namespace krylith {

struct ProfileEntry {
  std::string operation, backend;
  Count calls = 0;
  double seconds = 0;  ///< Without the transfers inside it, which have their own entries
  Count bytes = 0;     ///< That it must read and write; zero for a kernel that does not say
};

/// By falling time.
using Profile = std::vector<ProfileEntry>;

/// While it is on, every operation waits for its backend before and after, and nothing is recorded as a
/// graph.
void set_profiling(bool on);
/// What was measured since the last call.
Profile take_profile();
std::ostream& operator<<(std::ostream& out, const Profile& profile);

namespace detail {
inline constinit std::atomic<bool> profiling = false;
}

inline bool is_profiling() { return detail::profiling.load(std::memory_order_relaxed); }

/// Measures its own lifetime as one call. Inside another scope it does nothing, unless it is a transfer.
/// When the profiler is off, it costs the test of one flag.
class ProfileScope {
 public:
  ProfileScope(std::string_view operation, Backend& backend, Count bytes = 0) {
    if (is_profiling()) open(operation, backend, bytes);
  }
  /// For a backend's launch().
  ProfileScope(const std::type_info& kernel, Backend& backend) {
    if (is_profiling()) open(kernel, backend);
  }
  /// For a backend's copies. One in the background does not wait for the backend's other work.
  ProfileScope(Transfer transfer, Backend& backend, Count bytes, bool in_background = false) {
    if (is_profiling()) open(transfer, backend, bytes, in_background);
  }
  ProfileScope(const ProfileScope&) = delete;
  ProfileScope& operator=(const ProfileScope&) = delete;
  ~ProfileScope() {
    if (call_ != nullptr) close();
  }

  struct Call;

 private:
  void open(std::string_view operation, Backend& backend, Count bytes);
  void open(const std::type_info& kernel, Backend& backend);
  void open(Transfer transfer, Backend& backend, Count bytes, bool in_background);
  void close() noexcept;

  Call* call_ = nullptr;
};

}  // namespace krylith
