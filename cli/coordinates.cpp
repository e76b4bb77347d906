#include "coordinates.hpp"

#include <algorithm>
#include <cmath>

#include "finite.hpp"
#include "krylith/utils/fail.hpp"
#include "paths.hpp"

namespace krylith::cli {
namespace {

/// How full the square blocks of this size are that hold any entry.
template <class T>
double block_fill(const Csr<T>& a, int size) {
  const std::vector<Count> offsets = a.row_offsets.to_vector();
  const Index* columns = a.columns.data();
  std::vector<Index> last_seen_in(a.cols / size, -1);
  double blocks = 0;
  for (Index i = 0; i < a.rows; ++i) {
    for (Count k = offsets[i]; k < offsets[i + 1]; ++k)
      blocks += std::exchange(last_seen_in[columns[k] / size], i / size) != i / size;
  }
  return offsets.back() / std::max(blocks * size * size, 1.0);
}

/// Zero if the matrix leaves it in doubt.
template <class T>
int unknowns_a_node(const LocalMatrix<T>& a) {
  if (a.rows() % 6 != 0) return a.rows() % 2 == 0 ? 2 : 3;
  const Csr<T> csr = a.to_csr();
  const double twos = block_fill(csr, 2), threes = block_fill(csr, 3);
  // A scalar stencil fills about half, and an assembly that drops its zeros leaves a few gaps.
  if (std::max(twos, threes) < 0.7 || std::abs(twos - threes) < 0.05) return 0;
  return twos > threes ? 2 : 3;
}

}  // namespace

LocalVector<double> read_coordinates(const std::string& path, const AnyMatrix& a, int block_size) {
  LocalVector<double> file = read_vector<double>(path);
  const Index rows = std::visit([](const auto& matrix) { return matrix.rows(); }, a);
  const std::string name = input_name(path);
  if (file.size() != rows || file.columns() > 3 || (rows % 2 != 0 && rows % 3 != 0)) {
    fail(
        "{}: the coordinates are {} x {}, but must be 2 or 3 for each node, and as many as the matrix's {} "
        "rows",
        name, file.rows(), file.columns(), rows);
  }
  require_finite_file(path, "coordinate", file);
  if (file.columns() > 1) return file;

  const int dimensions = block_size != 0
                             ? block_size
                             : std::visit([](const auto& matrix) { return unknowns_a_node(matrix); }, a);
  if (dimensions == 0) {
    fail(
        "{}: one column of coordinates may be of 2 or 3 dimensions; give a column for each, or set "
        "amg.block_size in --config",
        name);
  }
  if (dimensions < 2 || dimensions > 3 || rows % dimensions != 0)
    fail("{}: amg.block_size is {}, but with these coordinates must be 2 or 3, and divide {}", name,
         block_size, rows);
  const Index nodes = rows / dimensions;
  const double* flat = file.data();
  std::vector<double> by_columns(rows);
  for (Index i = 0; i < rows; ++i) by_columns[i % dimensions * nodes + i / dimensions] = flat[i];
  return LocalVector<double>(std::move(by_columns), dimensions);
}

}  // namespace krylith::cli
