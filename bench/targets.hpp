// The speed and memory that Krylith is held to.
#pragma once

#include <optional>
#include <string_view>

#include "krylith/base/backend.hpp"

namespace krylith::bench {

inline constexpr double format_ratio = 1;     ///< Against the vendor's routine for the same format
inline constexpr double format_share = 0.75;  ///< Of copy bandwidth, where the vendor has no such routine
inline constexpr double conversion_products = 15;  ///< At most, from CSR
/// Formats are judged only from this size of the CSR matrix on: below it, caches and launches set the time.
inline constexpr Count judged_bytes = 64 << 20;
inline constexpr double mean_solve_ratio = 3;    ///< The geometric mean over the whole solves on an H100
inline constexpr double update_ratio = 3;        ///< A fresh set-up of multigrid over an update
inline constexpr double dense_ratio = 1 / 1.05;  ///< Against the vendor's dense routine
inline constexpr double dense_gpu_share = 0.85, dense_host_share = 0.8;  ///< Of copy bandwidth

enum class Task { spmv, iteration, solve };

struct Target {
  std::optional<double> ratio;             ///< The peer's time over ours
  std::optional<double> recorded_seconds;  ///< The best of all peers, if it was recorded on this processor
};

Target target_for(Task task, std::string_view system, std::string_view size, const Backend& backend);

inline constexpr double megabyte = 1e6;

/// The most that a solve may hold on a GPU, with its input.
inline double device_bytes(Count csr_bytes, Count vector_bytes) {
  return 3.0 * csr_bytes + 25.0 * vector_bytes;
}
/// The most that a whole process may hold on the host.
std::optional<double> resident_bytes(std::string_view system, std::string_view size);

/// The most that a sequence of drifting systems may take, as a share of fresh solves.
inline constexpr double sequence_share = 0.6;

}  // namespace krylith::bench
