// PETSc's binary format. Everything is big-endian, and all integers of a file have 32 bits or all have 64.
//   vector:        1211214, length, values
//   sparse matrix: 1211216, rows, columns, entries, row lengths, column indices, values
//   dense matrix:  1211216, rows, columns, -1, values row by row
#include <algorithm>
#include <bit>
#include <vector>

#include "krylith/utils/files/allocate.hpp"
#include "krylith/utils/files/formats.hpp"

namespace krylith::files {
namespace {

constexpr Count vector_id = 1211214;
constexpr Count matrix_id = 1211216;
constexpr Count dense_mark = -1;
constexpr Count block_size = 1 << 15;  // Numbers converted at a time, while they are in the cache.

template <class T>
T big_endian(T value) {
  if constexpr (std::endian::native == std::endian::big)
    return value;
  else if constexpr (sizeof(T) == 4)
    return std::bit_cast<T>(__builtin_bswap32(std::bit_cast<std::uint32_t>(value)));
  else
    return std::bit_cast<T>(__builtin_bswap64(std::bit_cast<std::uint64_t>(value)));
}

// PETSc numbers all the classes that it saves, such as index sets and bags, in this range.
template <class Int>
bool starts_object(std::string_view bytes) {
  Int id = 0;
  bytes.copy(reinterpret_cast<char*>(&id), sizeof id);
  return big_endian(id) >= 1211211 && big_endian(id) <= 1211299;
}

// From row by row to column by column, in place, by following the cycles of the permutation.
void transpose(Contents& dense) {
  if (dense.rows == 1 || dense.cols == 1) return;
  const int width = dense.complex ? 2 : 1;
  double* values = dense.values.get();
  const auto destination = [&](Count k) { return k % dense.cols * dense.rows + k / dense.cols; };
  std::vector<bool> placed(dense.entries);
  for (Count start = 0; start < dense.entries; ++start) {
    if (placed[start]) continue;
    for (Count k = destination(start); k != start; k = destination(k)) {
      std::swap_ranges(values + k * width, values + (k + 1) * width, values + start * width);
      placed[k] = true;
    }
  }
}

template <class Int>
class PetscReader {
 public:
  explicit PetscReader(Input& input) : input_(input) {}

  Contents read() {
    const Count id = integer();
    if (id != matrix_id && id != vector_id) refuse("PETSc object {} is not a matrix or a vector", id);
    result_.rows = within(integer(), max_index, "number of rows");
    result_.cols = id == matrix_id ? within(integer(), max_index, "number of columns") : 1;
    const Count stored = id == matrix_id ? integer() : dense_mark;
    const bool dense = stored == dense_mark;
    result_.layout = dense ? Layout::column_major : Layout::compressed_rows;
    result_.entries =
        within(dense ? Count{result_.rows} * result_.cols : stored, max_entries, "number of entries");

    const Count bytes = result_.entries * 8 + (dense ? 0 : (result_.rows + result_.entries) * sizeof(Int));
    if (bytes > input_.most_bytes_left()) refuse_short_file();
    if (!dense) read_structure();
    read_values();
    input_.verify_rest();
    if (dense) transpose(result_);
    return std::move(result_);
  }

 private:
  void read_structure() {
    result_.row_offsets = allocate<Count>(Count{result_.rows} + 1, input_.name());
    Count* offsets = result_.row_offsets.get();
    offsets[0] = 0;
    each<Int>(result_.rows, [&](Count row, Count length) {
      offsets[row + 1] = offsets[row] + within(length, result_.entries - offsets[row], "row length");
    });
    if (offsets[result_.rows] != result_.entries)
      refuse("the rows hold {} entries, but the header declares {}", offsets[result_.rows], result_.entries);

    result_.column_indices = allocate<Index>(result_.entries, input_.name());
    each<Int>(result_.entries, [&](Count k, Count column) {
      result_.column_indices[k] = within(column, result_.cols - 1, "column index");
    });
  }

  // The header does not say whether the values are complex. They are if the object goes on after
  // one double an entry. Room for that second half costs nothing unless it is written.
  void read_values() {
    const Count n = result_.entries;
    const bool may_be_complex = n > 0 && input_.most_bytes_left() / 16 >= n;
    result_.values = allocate<double>(may_be_complex ? 2 * n : n, input_.name());
    double* values = result_.values.get();
    each<double>(n, [&](Count k, double value) { values[k] = value; });

    double next = 0;
    if (object_ends(next)) return;
    if (may_be_complex) {
      result_.complex = true;
      values[n] = next;
      each<double>(n - 1, [&](Count k, double value) { values[n + 1 + k] = value; });
      if (object_ends(next)) return;
    }
    refuse(
        "the file's size fits neither {} real nor as many complex doubles; it is truncated or of another "
        "precision",
        n);
  }

  // True at the end of the file or the start of another object; otherwise the next double is in `next`.
  bool object_ends(double& next) {
    char* bytes = reinterpret_cast<char*>(&next);
    const Count size = input_.read(bytes, sizeof next);
    if (size == 0 || starts_object<Int>({bytes, bytes + size})) return true;
    next = big_endian(next);
    if (size < 8) refuse("{} stray bytes follow the values", size);
    return false;
  }

  template <class T, class Use>
  void each(Count count, const Use& use) {
    std::vector<T> block(std::min(count, block_size));
    for (Count first = 0; first < count; first += block_size) {
      const Count size = std::min(count - first, block_size), bytes = size * sizeof(T);
      if (input_.read(reinterpret_cast<char*>(block.data()), bytes) < bytes) refuse_short_file();
      for (Count k = 0; k < size; ++k) use(first + k, big_endian(block[k]));
    }
  }

  Count integer() {
    Count result = 0;
    each<Int>(1, [&](Count, Count value) { result = value; });
    return result;
  }

  Count within(Count value, Count most, std::string_view role) const {
    if (value < 0 || value > most) refuse("{} {} is outside 0 to {}", role, value, most);
    return value;
  }

  [[noreturn]] void refuse_short_file() const {
    refuse("the file holds less than its header declares; it is truncated, or not in double precision");
  }

  template <class... Args>
  [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
    fail<FileError>("{}: {}", input_.name(), fmt::format(cause, std::forward<Args>(args)...));
  }

  Input& input_;
  Contents result_;
};

template <class T, class At>
void put(Count count, const At& at, Output& output) {
  std::vector<T> block(std::min(count, block_size));
  for (Count first = 0; first < count; first += block_size) {
    const Count size = std::min(count - first, block_size);
    for (Count k = 0; k < size; ++k) block[k] = big_endian<T>(at(first + k));
    output.write({reinterpret_cast<const char*>(block.data()), size * sizeof(T)});
  }
}

template <class Int>
void write_object(const View& matrix, Output& output) {
  const auto offsets = matrix.row_offsets;
  const bool dense = offsets.empty(), vector = dense && matrix.cols == 1;
  const Count header[] = {vector ? vector_id : matrix_id, matrix.rows, matrix.cols,
                          dense ? dense_mark : offsets.back()};
  const auto header_field = [&](Count k) { return header[k]; };
  const auto row_length = [&](Count row) { return offsets[row + 1] - offsets[row]; };
  const auto column = [&](Count k) { return matrix.column_indices[k]; };
  const auto value = [&](Count k) {
    if (!dense || vector) return matrix.values[k];
    const Count width = matrix.complex ? 2 : 1, entry = k / width;
    return matrix.values[(entry % matrix.cols * matrix.rows + entry / matrix.cols) * width + k % width];
  };

  put<Int>(vector ? 2 : 4, header_field, output);
  if (!dense) {
    put<Int>(matrix.rows, row_length, output);
    put<Int>(offsets.back(), column, output);
  }
  put<double>(std::ssize(matrix.values), value, output);
}

}  // namespace

bool is_petsc(std::string_view head) {
  return starts_object<std::int32_t>(head) || starts_object<std::int64_t>(head);
}

Contents read_petsc(Input& input) {
  if (starts_object<std::int32_t>(input.head())) return PetscReader<std::int32_t>(input).read();
  return PetscReader<std::int64_t>(input).read();
}

void write_petsc(const View& matrix, Output& output) {
  if (std::ssize(matrix.column_indices) <= max_index) return write_object<std::int32_t>(matrix, output);
  write_object<std::int64_t>(matrix, output);
}

}  // namespace krylith::files
