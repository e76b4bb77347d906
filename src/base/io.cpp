#include "krylith/base/io.hpp"

#include "krylith/base/dense/arrays.hpp"
#include "krylith/base/operands.hpp"
#include "krylith/base/storage/checked_csr.hpp"
#include "krylith/utils/files/matrix_file.hpp"

namespace krylith {
namespace {

using Complex = std::complex<double>;
/// What a file holds for a T.
template <class T>
using Wide = std::conditional_t<is_complex<T>, Complex, double>;

int threads() { return host_backend()->info().processors; }

template <class T, class Stored>
Array<T> take(std::unique_ptr<Stored[]>& data, Count size) {
  return Array<T>::adopt(reinterpret_cast<T*>(data.release()), size,
                         [](T* block) { delete[] reinterpret_cast<Stored*>(block); });
}

template <class T>
LocalMatrix<T> matrix_of(files::Contents& file) {
  const Array<T> values = take<T>(file.values, file.entries);
  if (file.layout == files::Layout::column_major) {
    return LocalMatrix<T>(
        packed(Dense<T>{file.rows, file.cols, values, Order::column_major}, Order::row_major));
  }
  const Array<Index> columns = take<Index>(file.column_indices, file.entries);
  if (file.layout == files::Layout::coordinates) {
    const Coo<T> entries{file.rows, file.cols, take<Index>(file.row_indices, file.entries), columns, values};
    return LocalMatrix<T>(CheckedCsr<T>(entries).arrays());
  }
  const OffsetArray offsets = make_offsets(file.rows, file.entries, host_backend());
  host_backend()->run(offsets.size(), kernels::CopyOffsets{{file.row_offsets.get(), true}, view(offsets)});
  return LocalMatrix<T>(Csr<T>{file.rows, file.cols, offsets, columns, values});
}

template <class T>
LocalVector<T> vector_of(files::Contents& file, const std::filesystem::path& path) {
  if (file.cols == 0 && file.rows > 0)
    fail<FileError>("{}: a vector needs a column, but this has none", path.string());
  const Index columns = std::max(file.cols, 1);
  if (file.layout == files::Layout::column_major)
    return LocalVector<T>(take<T>(file.values, file.entries), columns);
  LocalMatrix<T> matrix = matrix_of<T>(file);
  try {
    matrix.convert_to(Format::dense);
  } catch (const ConversionRefused&) {
    fail<FileError>("{}: this is a sparse {} x {} matrix, not a vector", path.string(), file.rows, file.cols);
  }
  return LocalVector<T>(packed(matrix.template arrays<Dense>(), Order::column_major).values, columns);
}

template <class T, template <class> class Object>
Object<T> in_precision(std::variant<Object<double>, Object<Complex>> any, const std::filesystem::path& path) {
  return std::visit(
      [&]<class From>(Object<From>& object) -> Object<T> {
        if constexpr (std::is_same_v<From, T>) {
          return std::move(object);
        } else if constexpr (is_complex<From> && !is_complex<T>) {
          fail<FileError>("{}: the values are complex, but real ones were asked for", path.string());
        } else {
          return object.template clone<T>();
        }
      },
      any);
}

template <class T>
Array<Wide<T>> widened_on_host(const Array<T>& values) {
  if constexpr (std::is_same_v<T, Wide<T>>) {
    return values.on(host_backend());
  } else {
    return converted<Wide<T>>(values, host_backend());
  }
}

template <class T>
void write(const std::filesystem::path& path, files::View matrix, const Array<T>& values) {
  matrix.complex = is_complex<T>;
  matrix.values = {reinterpret_cast<const double*>(values.data()), values.bytes() / sizeof(double)};
  files::write(path, matrix, threads());
}

}  // namespace

AnyMatrix read_any_matrix(const std::filesystem::path& path) {
  files::Contents file = files::read(path, threads());
  return file.complex ? AnyMatrix(matrix_of<Complex>(file)) : AnyMatrix(matrix_of<double>(file));
}

AnyVector read_any_vector(const std::filesystem::path& path) {
  files::Contents file = files::read(path, threads());
  return file.complex ? AnyVector(vector_of<Complex>(file, path)) : AnyVector(vector_of<double>(file, path));
}

template <class T>
LocalMatrix<T> read_matrix(const std::filesystem::path& path) {
  return in_precision<T, LocalMatrix>(read_any_matrix(path), path);
}

template <class T>
LocalVector<T> read_vector(const std::filesystem::path& path) {
  return in_precision<T, LocalVector>(read_any_vector(path), path);
}

template <class T>
void write_matrix(const std::filesystem::path& path, const LocalMatrix<T>& matrix) {
  const Index rows = matrix.rows(), cols = matrix.cols();
  if (const auto* dense = std::get_if<Dense<T>>(&matrix.arrays())) {
    return write(path, {rows, cols}, widened_on_host(packed(*dense, Order::column_major).values));
  }
  const Csr<T> csr = matrix.to_csr();
  const std::vector<Count> offsets = csr.row_offsets.to_vector();
  const Array<Index> columns = csr.columns.on(host_backend());
  write(path,
        {.rows = rows,
         .cols = cols,
         .row_offsets = offsets,
         .column_indices = {columns.data(), columns.data() + columns.size()}},
        widened_on_host(csr.values));
}

template <class T>
void write_vector(const std::filesystem::path& path, const LocalVector<T>& vector) {
  write(path, {vector.rows(), vector.columns()}, widened_on_host(vector.array()));
}

#define INSTANTIATE(T)                                                             \
  template LocalMatrix<T> read_matrix(const std::filesystem::path&);               \
  template LocalVector<T> read_vector(const std::filesystem::path&);               \
  template void write_matrix(const std::filesystem::path&, const LocalMatrix<T>&); \
  template void write_vector(const std::filesystem::path&, const LocalVector<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
