#include "paths.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include "krylith/utils/fail.hpp"

namespace krylith::cli {
namespace {

namespace fs = std::filesystem;

// Unlike fs::equivalent, this knows pipes. A terminal or /dev/null has no contents to lose.
bool same_file(const std::string& first, const std::string& second) {
  struct stat a {
  }, b{};
  return stat(first.c_str(), &a) == 0 && stat(second.c_str(), &b) == 0 && a.st_dev == b.st_dev &&
         a.st_ino == b.st_ino && !S_ISCHR(a.st_mode);
}

bool is_standard_output(const std::string& path) { return path == "-" || same_file(path, "/dev/stdout"); }

bool same_output(const std::string& first, const std::string& second) {
  if (first == "-" || second == "-") return is_standard_output(first) && is_standard_output(second);
  if (fs::exists(first)) return same_file(first, second);
  return fs::weakly_canonical(fs::absolute(first)) == fs::weakly_canonical(fs::absolute(second));
}

void check_place(const std::string& output) {
  std::error_code error;
  if (fs::is_directory(output, error)) fail<FileError>("{}: cannot write: it is a folder", output);
  if (!fs::is_directory(fs::absolute(output).parent_path(), error))
    fail<FileError>("{}: cannot write: {}", output, error ? error.message() : "it is not in a folder");
}

}  // namespace

std::FILE* report_stream(bool json, const std::vector<std::string>& outputs) {
  const auto taken = std::find_if(outputs.begin(), outputs.end(), is_standard_output);
  if (taken == outputs.end()) return stdout;
  if (json) fail("--json and the output {} would both write to standard output; name a file", *taken);
  return stderr;
}

void check_paths(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs) {
  if (std::count(inputs.begin(), inputs.end(), "-") > 1) fail("only one file can come from standard input");
  std::vector<std::string> earlier;
  for (const std::string& output : outputs) {
    if (output.empty()) continue;
    for (const std::string& other : earlier)
      if (same_output(output, other)) fail("{}: named for two outputs; give each its own file", output);
    earlier.push_back(output);
    if (output == "-") continue;
    check_place(output);
    for (const std::string& input : inputs)
      if (same_file(input == "-" ? "/dev/stdin" : input, output))
        fail("{}: this is an input, and would be overwritten; write to another file", output);
  }
}

}  // namespace krylith::cli
