#include "krylith/utils/files/matrix_file.hpp"

#include <algorithm>
#include <new>

#include "krylith/utils/fail.hpp"
#include "krylith/utils/files/formats.hpp"

namespace krylith::files {
namespace {

bool sizes_agree(const View& matrix) {
  const auto offsets = matrix.row_offsets;
  const Count entries = offsets.empty() ? Count{matrix.rows} * matrix.cols : offsets.back();
  if (matrix.rows < 0 || matrix.cols < 0 || std::ssize(matrix.values) != entries * (matrix.complex ? 2 : 1))
    return false;
  return offsets.empty() || (std::ssize(offsets) - 1 == matrix.rows && offsets.front() == 0 &&
                             std::ssize(matrix.column_indices) == entries);
}

}  // namespace

Contents read(const std::filesystem::path& path, int threads) try {
  Input input(path);
  return is_petsc(input.head()) ? read_petsc(input) : read_market(input, std::max(threads, 1));
} catch (const std::bad_alloc&) {
  fail<OutOfMemory>("{}: out of host memory for the reader's workspace", path.string());
}

void write(const std::filesystem::path& path, const View& matrix, int threads) try {
  if (!sizes_agree(matrix))
    fail("{}: the arrays to write do not describe a {} by {} matrix", path.string(), matrix.rows,
         matrix.cols);
  const bool compress = path.extension() == ".gz";
  const auto suffix = (compress ? path.stem() : path).extension();
  Output output(path, compress);
  if (suffix == ".petsc" || suffix == ".bin")
    write_petsc(matrix, output);
  else
    write_market(matrix, std::max(threads, 1), output);
  output.commit();
} catch (const std::bad_alloc&) {
  fail<OutOfMemory>("{}: out of host memory for the writer's workspace", path.string());
}

}  // namespace krylith::files
