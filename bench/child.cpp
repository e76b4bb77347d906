#include "bench/child.hpp"

#include <cstdio>
#include <cstdlib>

#include "krylith/base/io.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith::bench {

SystemFiles::SystemFiles() : directory_(std::filesystem::temp_directory_path() / "krylith-bench-XXXXXX") {
  if (mkdtemp(directory_.data()) == nullptr) fail<FileError>("{}: cannot be created", directory_);
}

// Delegates, so that the destructor runs if a write fails.
SystemFiles::SystemFiles(const Problem& problem) : SystemFiles() {
  write_matrix(path("a.petsc"), problem.a);
  write_vector(path("b.petsc"), problem.b);
}

SystemFiles::~SystemFiles() {
  std::error_code ignored;
  std::filesystem::remove_all(directory_, ignored);
}

std::string SystemFiles::path(std::string_view name) const { return fmt::format("{}/{}", directory_, name); }

std::string SystemFiles::arguments() const {
  return shell_word(path("a.petsc")) + " " + shell_word(path("b.petsc"));
}

std::string shell_word(std::string_view text) {
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? "'\\''" : std::string(1, c);
  return word + "'";
}

std::array<double, 3> run_child(const std::string& command) {
  std::FILE* pipe = popen((command + " </dev/null").c_str(), "r");
  if (pipe == nullptr) fail<Error>("cannot start a shell");
  double first = 0, second = 0, third = 0;
  bool found = false;
  for (char line[256]; std::fgets(line, sizeof line, pipe) != nullptr;)
    found |= std::sscanf(line, "result %lf %lf %lf", &first, &second, &third) > 0;
  if (pclose(pipe) != 0 || !found) fail<Error>("no result from the child process");
  return {first, second, third};
}

}  // namespace krylith::bench
