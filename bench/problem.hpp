// A system that the suites run on. It is made once, and they work on copies of its matrix.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith::bench {

/// Beside the catalogue's systems: a random matrix, for the formats suite alone.
inline constexpr std::string_view dense_system = "dense";
/// The size of a user's own matrix.
inline constexpr std::string_view file_size = "file";

struct Problem {
  std::string name, size;
  Csr<double> host;                      ///< The matrix, for peers that build their layouts on the host
  LocalMatrix<double> a;                 ///< CSR on the accelerator, neither optimised nor converted
  LocalVector<double> b, x;              ///< A right-hand side, and a random vector to multiply by
  LocalVector<double> ax;                ///< Every product is checked against this one before it is timed.
  LocalVector<double> coordinates = {};  ///< Of the nodes, or empty
  std::uint64_t seed = 0;

  /// Empty for a user's matrix, whatever its file is called.
  [[nodiscard]] std::string_view workload() const { return size == file_size ? std::string_view() : name; }
};

Problem generate_problem(const std::string& name, const std::string& size, std::uint64_t seed);
Problem read_problem(const std::string& path, std::uint64_t seed);

LocalVector<double> random_vector(Index size, std::uint64_t seed);

}  // namespace krylith::bench
