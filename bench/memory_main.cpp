// krylith-bench-memory MATRIX RHS THREADS [COORDINATES]
// Reads a system, solves it once on the host, and prints the peak resident bytes of the whole process.
#include <fmt/core.h>

#include <fstream>

#include "krylith/krylith.hpp"
#include "krylith/utils/fail.hpp"

namespace {

using namespace krylith;

/// Not ru_maxrss, which starts from the size of the parent process.
Count peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with("VmHWM:")) return std::stoll(line.substr(6)) * 1024;
  fail<Error>("/proc/self/status gives no VmHWM");
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 4) fail("this program is started by krylith-bench");
  set_backend("host", {.threads = std::stoi(argv[3])});
  const auto a = read_matrix<double>(argv[1]);
  const auto b = read_vector<double>(argv[2]);
  const auto coordinates = argc > 4 ? read_vector<double>(argv[4]) : LocalVector<double>();
  LocalVector<double> x;
  const SolveResult result = solve(a, b, x, {}, {.coordinates = argc > 4 ? &coordinates : nullptr});
  if (!result.converged()) fail<Error>("{}", to_string(result.status));
  fmt::print("result {}\n", peak_resident_bytes());
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "krylith-bench-memory: %s\n", error.what());
  return 1;
}
