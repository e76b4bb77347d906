#include "krylith/base/vectors/packed_matrix.hpp"

#include <algorithm>

#include "krylith/base/vectors/line_sums.hpp"
#include "krylith/base/vectors/support.hpp"
#include "krylith/kernels/vectors/packed.hpp"

namespace krylith {

using namespace kernels;

namespace {

constexpr std::string_view the_matrix = "the matrix";
/// In place of a row or a column, for the index that runs along a line.
constexpr Index running = -1;

Count packed_size(Index rows) {
  if (rows < 0) fail("a matrix cannot have {} rows", rows);
  return triangle(rows);
}

template <class T>
void copy_line(const PackedMatrix<T>& m, Index row, Index column, const LocalVector<T>& x, bool into_matrix) {
  const auto scope = profile_passes("copy a packed line", x, 2);
  m.backend()->run(m.rows(),
                   CopyPackedLine<T>{m.values(), m.packing() != Packing::lower_triangular,
                                     m.packing() == Packing::hermitian, row, column, x.array(), into_matrix});
}

template <class T>
LocalVector<T> read_line(const PackedMatrix<T>& m, Index row, Index column) {
  LocalVector<T> line(Array<T>(m.rows(), m.backend()));
  copy_line(m, row, column, line, false);
  return line;
}

template <class T>
void write_line(const PackedMatrix<T>& m, Index row, Index column, const LocalVector<T>& x) {
  require_vector("x", x, m.rows(), the_matrix, *m.backend());
  require_apart(the_matrix, m.values(), "x", x.array());
  copy_line(m, row, column, x, true);
}

/// The first `width` columns of some rows of the triangle.
template <class T>
struct Band {
  const PackedMatrix<T>& m;
  Count first_row, rows, width;
  bool conjugated;

  /// y = a B x + b y along the rows, or the same with the transpose of B across them.
  void multiply(Direction direction, T a, const T* x, T b, T* y) const {
    const bool along = direction == Direction::along;
    sum_lines<T>(m.backend(),
                 {.a = m.values(),
                  .count = rows,
                  .width = width,
                  .packed = true,
                  .first_row = first_row,
                  .b = x,
                  .b_line_step = along ? 0 : 1,
                  .b_step = along ? 1 : 0,
                  .conjugates_a = conjugated},
                 direction, a, b, y);
  }
};

template <class T>
void multiply_packed(T a, const PackedMatrix<T>& m, Transpose op, const T* x, T b, T* y) {
  const bool hermitian = m.packing() == Packing::hermitian,
             mirrored = m.packing() != Packing::lower_triangular;
  const bool conjugates_lower = op == (hermitian ? Transpose::plain : Transpose::conjugate);
  const bool conjugates_upper = conjugates_lower != hermitian, turned = op != Transpose::none;
  const Count n = m.rows();
  if (!m.backend()->is_host() && (mirrored || turned)) {
    PackedTiles<T> tiles{m.values(), n, mirrored, conjugates_lower, conjugates_upper, x, a, b, y};
    const Count pieces = divide_up(n, tiles.side);
    if (pieces <= 1) return m.backend()->run(n, tiles);
    const Array<T> parts(pieces * n, m.backend());
    tiles.alpha = 1, tiles.beta = 0, tiles.y = parts;
    m.backend()->run(parts.size(), tiles);
    return sum_lines<T>(m.backend(), {parts, pieces, n, n}, Direction::across, a, b, y);
  }
  const Direction direction = turned ? Direction::across : Direction::along;
  if (!mirrored) return Band<T>{m, 0, n, n, conjugates_lower}.multiply(direction, a, x, b, y);
  const Count bands = std::clamp<Count>(n / 64, 1, 32);
  Interim<T> parts(bands * n, m.backend());
  m.backend()->run(
      bands, MirroredBands<T>{m.values(), n, bands, conjugates_lower, conjugates_upper, x, parts.data()});
  sum_lines<T>(m.backend(), {parts.data(), bands, n, n}, Direction::across, a, b, y);
}

}  // namespace

template <class T>
PackedMatrix<T>::PackedMatrix(Packing packing, Index rows, const BackendPtr& backend)
    : PackedMatrix(packing, rows, zeros<T>(packed_size(rows), backend)) {}

template <class T>
PackedMatrix<T>::PackedMatrix(Packing packing, Index rows, Array<T> values)
    : packing_(packing), rows_(rows), values_(std::move(values)) {
  if (values_.size() != packed_size(rows))
    fail("a packed matrix of {} rows has {} values, not {}", rows, triangle(rows), values_.size());
}

template <class T>
LocalVector<T> PackedMatrix<T>::row(Index i) const {
  require_element(i, rows_, "row");
  return read_line(*this, i, running);
}

template <class T>
LocalVector<T> PackedMatrix<T>::column(Index j) const {
  require_element(j, rows_, "column");
  return read_line(*this, running, j);
}

template <class T>
LocalVector<T> PackedMatrix<T>::diagonal() const {
  return read_line(*this, running, running);
}

template <class T>
void PackedMatrix<T>::set_row(Index i, const LocalVector<T>& x) {
  require_element(i, rows_, "row");
  write_line(*this, i, running, x);
}

template <class T>
void PackedMatrix<T>::set_column(Index j, const LocalVector<T>& x) {
  require_element(j, rows_, "column");
  write_line(*this, running, j, x);
}

template <class T>
void PackedMatrix<T>::set_diagonal(const LocalVector<T>& x) {
  write_line(*this, running, running, x);
}

template <class T>
void multiply_add(std::type_identity_t<T> a, const PackedMatrix<T>& m, Transpose op, const LocalVector<T>& x,
                  std::type_identity_t<T> b, LocalVector<T>& y) {
  const Count n = m.rows();
  require_vector("x", x, n, the_matrix, *m.backend());
  require_apart("x", x.array(), "y", y.array());
  require_apart(the_matrix, m.values(), "y", y.array());
  if (y.size() == 0) b = T{};
  prepare_vector("y", y, n, the_matrix, m.backend());
  const ProfileScope scope("product, packed", *m.backend(), m.values().bytes() + 2 * y.array().bytes());
  multiply_packed(a, m, op, x.data(), b, y.data());
}

// By bands of rows, which are contiguous: a band takes what is known from its rows before it is solved, or,
// when transposed, hands its solution on to the rows above.
template <class T>
void solve_triangular(const PackedMatrix<T>& l, Transpose op, const LocalVector<T>& b, LocalVector<T>& x) {
  const BackendPtr& backend = l.backend();
  const Count n = l.rows();
  if (l.packing() != Packing::lower_triangular) fail("the matrix is not triangular; factor it first");
  require_vector("b", b, n, the_matrix, *backend);
  require_apart(the_matrix, l.values(), "x", x.array());
  check_output(b, x);
  const ProfileScope scope("solve_triangular", *backend, l.values().bytes() + 2 * b.array().bytes());
  if (const auto zero = reduce(backend, n, FindZeroPivot<T>{l.values()}))
    fail("the matrix is singular: its diagonal is zero in row {} (counted from 0)", zero.position());
  constexpr Count block = SubstitutePacked<T>::block;
  const bool transposed = op != Transpose::none, conjugated = op == Transpose::conjugate;
  if (n <= block) {
    make_if_empty(b, x);
    return backend->run(1, SubstitutePacked<T>{l.values(), 0, l.rows(), transposed, conjugated, b, x});
  }
  LocalVector<T> work = b.clone();  // The steps may allocate, and a failure must leave x as it was.
  for (Count step = 0, steps = divide_up(n, block); step < steps; ++step) {
    const Count first = (transposed ? steps - 1 - step : step) * block;
    const int rows = std::min(block, n - first);
    const Band<T> band{l, first, rows, first, conjugated};
    T* values = work.data();
    if (!transposed && first > 0) band.multiply(Direction::along, T{-1}, values, T{1}, values + first);
    backend->run(1, SubstitutePacked<T>{l.values(), first, rows, transposed, conjugated, values, values});
    if (transposed) band.multiply(Direction::across, T{-1}, values + first, T{1}, values);
  }
  make_if_empty(b, x);
  x.copy_from(work);
}

#define INSTANTIATE(T)                                                                       \
  template class PackedMatrix<T>;                                                            \
  template void multiply_add(T, const PackedMatrix<T>&, Transpose, const LocalVector<T>&, T, \
                             LocalVector<T>&);                                               \
  template void solve_triangular(const PackedMatrix<T>&, Transpose, const LocalVector<T>&, LocalVector<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
