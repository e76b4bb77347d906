// The bytes of a file, a pipe or standard input, decompressed if they are gzip.
#pragma once

#include <zlib.h>

#include <filesystem>
#include <limits>
#include <memory>
#include <string>
#include <string_view>

#include "krylith/utils/types.hpp"

namespace krylith::files {

class Input {
 public:
  explicit Input(const std::filesystem::path& path);

  const std::string& name() const { return name_; }

  /// The first bytes, however much has been read.
  std::string_view head() const { return head_; }

  /// No more bytes than this remain. Exact for a plain file, and no limit for a long pipe.
  Count most_bytes_left() const { return most_bytes_ - position_; }

  /// Returns fewer than `size` bytes only at the end.
  Count read(char* bytes, Count size);

  /// Skips to the end of a gzip stream, which is where its checksum is.
  void verify_rest();

 private:
  Count read_stream(char* bytes, Count size);

  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile)> stream_{nullptr, gzclose};
  std::string head_;
  Count position_ = 0;
  Count most_bytes_ = std::numeric_limits<Count>::max();
};

}  // namespace krylith::files
