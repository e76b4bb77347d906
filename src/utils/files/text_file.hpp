// Small files that are read or written in one piece. "-" is standard input or output.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace krylith::files {

struct TextFile {
  std::string name;  ///< For messages
  std::string text;
};

/// Refuses more than 16 MiB, which is some other file named by mistake.
TextFile read_text(const std::filesystem::path& path);

/// An existing file is replaced whole or not at all.
void write_text(const std::filesystem::path& path, std::string_view text);

}  // namespace krylith::files
