#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <bit>
#include <cmath>
#include <csignal>
#include <cstring>
#include <limits>
#include <random>

#include "scratch.hpp"

namespace krylith::files::testing {
namespace {

constexpr double two_values[] = {0.1, -2};
constexpr View small{2, 1, false, {}, {}, two_values};
constexpr const char* small_text = "%%MatrixMarket matrix array real general\n2 1\n0.1\n-2\n";

std::vector<double> awkward_values(std::size_t count) {
  using Limits = std::numeric_limits<double>;
  std::vector<double> values{-0.0, Limits::denorm_min(), -Limits::min(), Limits::max(), -Limits::infinity()};
  std::mt19937_64 random(1);
  while (values.size() < count)
    if (const double value = std::bit_cast<double>(random()); !std::isnan(value)) values.push_back(value);
  return values;
}

}  // namespace

TEST_CASE("Written matrices read back bit for bit", "[files]") {
  const std::string name = GENERATE(as<std::string>(), "a.mtx", "a.mtx.gz", "a.petsc", "a.bin.gz");
  const bool complex = GENERATE(false, true), sparse = GENERATE(false, true);
  constexpr Index rows = 400, cols = 200;
  std::vector<Count> offsets{0};
  std::vector<Index> row_indices, columns;
  for (Index row = 0; row < rows; ++row) {
    for (Index col = 0; col < row % cols; ++col) row_indices.push_back(row), columns.push_back(col);
    offsets.push_back(std::ssize(columns));
  }
  if (!sparse) offsets.clear(), columns.clear();
  const Count entries = sparse ? offsets.back() : rows * cols;
  const std::vector<double> values = awkward_values(entries * (complex ? 2 : 1));

  const Scratch scratch;
  write(scratch / name, {rows, cols, complex, offsets, columns, values}, complex ? 1 : 3);
  CHECK(bytes_of(scratch / name).starts_with("\x1f\x8b") == name.ends_with(".gz"));
  const Contents file = read(scratch / name, 2);
  CHECK(file.rows == rows);
  CHECK(file.cols == cols);
  REQUIRE(file.entries == entries);
  REQUIRE(file.complex == complex);
  CHECK(std::memcmp(file.values.get(), values.data(), values.size() * sizeof(double)) == 0);
  CHECK(std::equal(columns.begin(), columns.end(), file.column_indices.get()));
  if (file.row_indices) CHECK(std::equal(row_indices.begin(), row_indices.end(), file.row_indices.get()));
  if (file.row_offsets) CHECK(std::equal(offsets.begin(), offsets.end(), file.row_offsets.get()));
}

TEST_CASE("A matrix with no rows is written and read back", "[files]") {
  const Scratch scratch;
  const Count offsets[] = {0};
  const fs::path path = scratch / GENERATE("a.mtx", "a.petsc.gz");
  write(path, {0, 3, false, offsets, {}, {}}, 2);
  const Contents file = read(path, 2);
  CHECK(file.rows == 0);
  CHECK(file.cols == 3);
  CHECK(file.entries == 0);
}

TEST_CASE("Writing through a symlink replaces its target and keeps the permissions", "[files]") {
  const Scratch scratch;
  const auto permissions = static_cast<fs::perms>(0662);
  fs::permissions(scratch.file("old", "target"), permissions);
  fs::create_symlink("target", scratch / "link");
  write(scratch / "link", small, 1);
  CHECK(fs::is_symlink(scratch / "link"));
  CHECK(bytes_of(scratch / "target") == small_text);
  CHECK(fs::status(scratch / "target").permissions() == permissions);
  CHECK(scratch.file_count() == 2);
}

TEST_CASE("A write that runs out of space leaves the old file and nothing else", "[files]") {
  const Scratch scratch;
  const fs::path path = scratch.file("old", GENERATE("a.mtx", "a.petsc.gz"));
  const std::vector<double> values = awkward_values(GENERATE(100, 100000));
  rlimit saved{};
  getrlimit(RLIMIT_FSIZE, &saved);
  const rlimit tight{100, saved.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &tight);
  std::string message;
  try {
    write(path, {static_cast<Index>(values.size()), 1, false, {}, {}, values}, 2);
  } catch (const FileError& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &saved);
  std::signal(SIGXFSZ, handler);

  CHECK_THAT(message, ContainsSubstring(std::strerror(EFBIG)));
  CHECK(bytes_of(path) == "old");
  CHECK(scratch.file_count() == 1);
}

TEST_CASE("Pipes and open descriptors are written directly", "[files]") {
  const Scratch scratch;
  REQUIRE(mkfifo((scratch / "pipe").c_str(), 0600) == 0);
  const int reader = open((scratch / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  write(scratch / "pipe", small, 1);
  char received[100] = {};
  CHECK(::read(reader, received, sizeof received - 1) > 0);
  CHECK(std::string(received) == small_text);
  close(reader);

  const int log = open(scratch.file("before\n", "log").c_str(), O_WRONLY | O_APPEND);
  write("/dev/fd/" + std::to_string(log), small, 1);
  close(log);
  CHECK(bytes_of(scratch / "log") == std::string("before\n") + small_text);
}

TEST_CASE("An unwritable path or inconsistent arrays are refused", "[files]") {
  const Scratch scratch;
  fs::create_symlink("loop", scratch / "loop");
  for (const char* name : {"missing/a.mtx", ".", "loop"})
    CHECK_THROWS_AS(write(scratch / name, small, 1), FileError);
  CHECK_THROWS_AS(write(scratch / "a.mtx", {3, 1, false, {}, {}, two_values}, 1), InvalidArgument);
  CHECK(scratch.file_count() == 1);
}

}  // namespace krylith::files::testing
