#include "krylith/utils/files/text_file.hpp"

#include "krylith/utils/fail.hpp"
#include "krylith/utils/files/input.hpp"
#include "krylith/utils/files/output.hpp"

namespace krylith::files {

TextFile read_text(const std::filesystem::path& path) {
  constexpr Count most_mebibytes = 16, most_bytes = most_mebibytes << 20;
  Input input(path);
  std::string text(std::min(input.most_bytes_left(), most_bytes) + 1, '\0');
  text.resize(input.read(text.data(), std::ssize(text)));
  if (std::ssize(text) > most_bytes) fail<FileError>("{}: longer than {} MiB", input.name(), most_mebibytes);
  return {input.name(), std::move(text)};
}

void write_text(const std::filesystem::path& path, std::string_view text) {
  Output output(path, path.extension() == ".gz");
  output.write(text);
  output.commit();
}

}  // namespace krylith::files
