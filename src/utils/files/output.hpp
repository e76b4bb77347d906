// A file that appears whole or not at all. Devices and pipes are written directly.
#pragma once

#include <zlib.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace krylith::files {

class Output {
 public:
  Output(const std::filesystem::path& path, bool compress);
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  void write(std::string_view bytes);

  /// Puts the file in place. Without this call, what was written is discarded.
  void commit();

 private:
  explicit Output(std::string name) : name_(std::move(name)) {}
  void open_target();
  void open_temporary(std::filesystem::file_status replaced);
  void check(bool succeeded) const;

  std::string name_;
  std::filesystem::path target_;
  std::filesystem::path temporary_;  // Empty when writing directly.
  int descriptor_ = -1;
  gzFile stream_ = nullptr;
};

}  // namespace krylith::files
