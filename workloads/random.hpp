// Random numbers that are a function of a key, so that any thread may draw any of them.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace krylith::workloads {

using Point = std::array<double, 3>;

/// Independent sequences. Reordering them changes every system.
enum class Stream {
  rhs,
  coarse_permeability,
  fine_permeability,
  numbering,
  jitter_x,
  jitter_y,
  jitter_z,
  cell_split,
  inclusions,
  edge_hub,
  edge_leaf,
  edge_weight,
  shuffle,
  drift,
};

struct Random {
  std::uint64_t seed;

  /// Uniform in [0, 1), by the finaliser of SplitMix64.
  double operator()(std::uint64_t key, Stream stream) const {
    std::uint64_t z =
        (key + 1) * 0x9E3779B97F4A7C15ULL + (seed * 64 + static_cast<int>(stream)) * 0xD1B54A32D192ED03ULL;
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
    return static_cast<double>((z ^ (z >> 31)) >> 11) * 0x1p-53;
  }

  /// Smooth noise in [-1, 1] that varies over one unit of p.
  [[nodiscard]] double noise(Point p, Stream stream) const {
    double sum = 0;
    for (int corner = 0; corner < 8; ++corner) {
      double weight = 1;
      std::uint64_t key = 0;
      for (int a = 0; a < 3; ++a) {
        const double base = std::floor(p[a]);
        const int high = corner >> a & 1;
        weight *= high ? p[a] - base : 1 - (p[a] - base);
        key = key * 100003 + static_cast<std::uint64_t>(base) + high;
      }
      sum += weight * (2 * (*this)(key, stream) - 1);
    }
    return sum;
  }
};

}  // namespace krylith::workloads
