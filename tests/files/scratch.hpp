// Temporary files, and what was read from them in a form that is easy to compare.
#pragma once

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "../support/catch.hpp"
#include "krylith/utils/error.hpp"
#include "krylith/utils/files/matrix_file.hpp"

namespace krylith::files::testing {

namespace fs = std::filesystem;
using Dense = std::vector<std::vector<std::complex<double>>>;

class Scratch {
 public:
  Scratch() {
    std::string pattern = fs::temp_directory_path() / "krylith-XXXXXX";
    REQUIRE(mkdtemp(pattern.data()) != nullptr);
    folder_ = pattern;
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
  }

  fs::path operator/(const std::string& name) const { return folder_ / name; }
  auto file_count() const { return std::distance(fs::directory_iterator(folder_), {}); }

  fs::path file(const std::string& bytes, const std::string& name = "a") const {
    std::ofstream(folder_ / name, std::ios::binary) << bytes;
    return folder_ / name;
  }

 private:
  fs::path folder_;
};

inline std::string bytes_of(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline std::string gzip(const std::string& bytes) {
  const Scratch scratch;
  gzFile file = gzopen((scratch / "a").c_str(), "wb1");
  gzfwrite(bytes.data(), 1, bytes.size(), file);
  gzclose(file);
  return bytes_of(scratch / "a");
}

inline Contents read_bytes(const std::string& bytes, int threads = 2) {
  return read(Scratch().file(bytes), threads);
}

/// Reads "-" while a pipe delivers the bytes.
inline Contents read_piped(const std::string& bytes) {
  struct Redirect {
    int ends[2] = {};
    int saved = dup(STDIN_FILENO);
    ~Redirect() {
      dup2(saved, STDIN_FILENO);
      close(saved);
      close(ends[0]);
    }
  } redirect;
  REQUIRE(pipe(redirect.ends) == 0);
  dup2(redirect.ends[0], STDIN_FILENO);
  const std::jthread feeder([&] {
    [[maybe_unused]] const auto written = ::write(redirect.ends[1], bytes.data(), bytes.size());
    close(redirect.ends[1]);
  });
  return read("-", 2);
}

/// The message of the FileError, from just after the file's name.
inline std::string refusal(const std::string& bytes, int threads = 2) {
  const Scratch scratch;
  const std::string path = scratch.file(bytes);
  try {
    read(path, threads);
  } catch (const FileError& error) {
    const std::string message = error.what();
    return message.starts_with(path) ? message.substr(path.size()) : "no file name";
  }
  return "accepted";
}

inline Dense dense(const Contents& file) {
  Dense result(file.rows, Dense::value_type(file.cols));
  for (Count k = 0, row = 0; k < file.entries; ++k) {
    if (file.layout == Layout::coordinates) row = file.row_indices[k];
    if (file.layout == Layout::column_major) row = k % file.rows;
    while (file.layout == Layout::compressed_rows && file.row_offsets[row + 1] <= k) ++row;
    const Count col = file.layout == Layout::column_major ? k / file.rows : file.column_indices[k];
    result.at(row).at(col) +=
        file.complex ? std::complex(file.values[2 * k], file.values[2 * k + 1]) : file.values[k];
  }
  return result;
}

}  // namespace krylith::files::testing
