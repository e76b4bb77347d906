#include "krylith/utils/files/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "krylith/utils/fail.hpp"

namespace krylith::files {

namespace fs = std::filesystem;

// Delegating makes the destructor clean up if this body throws.
Output::Output(const fs::path& path, bool compress) : Output(path.string()) {
  target_ = path == "-" ? "/dev/stdout" : path;
  open_target();
  check(descriptor_ >= 0);
  // zlib closes its own descriptor; ours stays open for fsync. "T" writes the bytes as they are.
  stream_ = gzdopen(fcntl(descriptor_, F_DUPFD_CLOEXEC, 0), compress ? "wb1" : "wbT");
  check(stream_ != nullptr);
}

Output::~Output() {
  if (stream_) gzclose(stream_);
  if (descriptor_ >= 0) close(descriptor_);
  if (!temporary_.empty()) unlink(temporary_.c_str());
}

void Output::write(std::string_view bytes) {
  check(gzfwrite(bytes.data(), 1, bytes.size(), stream_) == bytes.size());
}

void Output::commit() {
  check(gzclose(std::exchange(stream_, nullptr)) == Z_OK);
  if (temporary_.empty()) return;
  check(fsync(descriptor_) == 0);  // Some file systems report a full disk only here.
  check(rename(temporary_.c_str(), target_.c_str()) == 0);
  temporary_.clear();
}

void Output::open_target() {
  std::error_code error;
  const fs::file_status status = fs::status(target_, error);
  if (!fs::status_known(status)) fail<FileError>("{}: cannot write: {}", name_, error.message());

  while (fs::is_symlink(target_, error)) {
    // /dev/stdout may lead to a regular file, whose position the shell and the program share.
    if (fs::equivalent(target_.parent_path(), "/dev/fd", error)) {
      descriptor_ = dup(std::stoi(target_.filename()));
      return;
    }
    target_ = target_.parent_path() / fs::read_symlink(target_);
  }
  if (fs::exists(status) && !fs::is_regular_file(status))
    descriptor_ = open(target_.c_str(), O_WRONLY | O_CLOEXEC);
  else
    open_temporary(status);
}

void Output::open_temporary(fs::file_status replaced) {
  const bool exists = fs::exists(replaced);
  if (exists) check(access(target_.c_str(), W_OK) == 0);  // A rename ignores write protection.
  const mode_t mode = exists ? static_cast<mode_t>(replaced.permissions()) : 0666;
  std::random_device random;
  fs::path temporary = target_.parent_path() / fmt::format(".krylith-{:x}{:x}", random(), random());
  descriptor_ = open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  check(descriptor_ >= 0);
  temporary_ = std::move(temporary);
  if (exists) check(fchmod(descriptor_, mode) == 0);  // Undoes the umask.
}

void Output::check(bool succeeded) const {
  if (!succeeded) fail<FileError>("{}: cannot write: {}", name_, std::strerror(errno));
}

}  // namespace krylith::files
