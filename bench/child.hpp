// Measurements that need a process of their own.
#pragma once

#include <array>

#include "bench/problem.hpp"

namespace krylith::bench {

/// The problem's matrix and right-hand side as PETSc files, in a directory that goes with this object.
class SystemFiles {
 public:
  explicit SystemFiles(const Problem& problem);
  SystemFiles(const SystemFiles&) = delete;
  ~SystemFiles();

  [[nodiscard]] std::string path(std::string_view name) const;
  /// "MATRIX RHS", for a shell.
  [[nodiscard]] std::string arguments() const;

 private:
  SystemFiles();

  std::string directory_;
};

std::string shell_word(std::string_view text);

/// Runs a command that prints "result" and up to three numbers on one line. Throws if it fails.
std::array<double, 3> run_child(const std::string& command);

}  // namespace krylith::bench
