#include "krylith/utils/files/input.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "krylith/utils/fail.hpp"

namespace krylith::files {
namespace {

constexpr Count buffer_bytes = 1 << 16;
constexpr Count best_deflate_ratio = 1032;

}  // namespace

Input::Input(const std::filesystem::path& path) : name_(path == "-" ? "standard input" : path.string()) {
  const int descriptor = path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail<FileError>("{}: cannot open: {}", name_, std::strerror(errno));
  stream_.reset(gzdopen(descriptor, "rb"));
  if (!stream_) {
    close(descriptor);
    throw std::bad_alloc();
  }
  gzbuffer(stream_.get(), buffer_bytes);

  head_.resize(buffer_bytes);
  head_.resize(read_stream(head_.data(), buffer_bytes));
  struct stat status {};
  if (std::ssize(head_) < buffer_bytes)
    most_bytes_ = std::ssize(head_);
  else if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
    most_bytes_ = status.st_size * (gzdirect(stream_.get()) ? 1 : best_deflate_ratio);
}

Count Input::read(char* bytes, Count size) {
  Count done = position_ < std::ssize(head_) ? head_.copy(bytes, size, position_) : 0;
  done += read_stream(bytes + done, size - done);
  position_ += done;
  // The readers size their arrays by the bound, so it has to hold.
  if (position_ > most_bytes_) fail<FileError>("{}: the file grew while it was being read", name_);
  return done;
}

void Input::verify_rest() {
  if (gzdirect(stream_.get())) return;
  std::string ignored(buffer_bytes, '\0');
  while (read(ignored.data(), buffer_bytes) > 0) continue;
}

Count Input::read_stream(char* bytes, Count size) {
  const Count done = gzfread(bytes, 1, size, stream_.get());
  int status = Z_OK;
  gzerror(stream_.get(), &status);
  switch (status) {
    case Z_OK: return done;
    case Z_MEM_ERROR: throw std::bad_alloc();
    case Z_ERRNO: fail<FileError>("{}: cannot read: {}", name_, std::strerror(errno));
    case Z_BUF_ERROR: fail<FileError>("{}: the gzip data is truncated; copy the file again", name_);
    default: fail<FileError>("{}: the gzip data is corrupt; copy the file again", name_);
  }
}

}  // namespace krylith::files
