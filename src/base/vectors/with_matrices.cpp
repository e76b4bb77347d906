#include "krylith/base/vectors/with_matrices.hpp"

#include "krylith/base/dense/arrays.hpp"
#include "krylith/base/vectors/copy.hpp"
#include "krylith/base/vectors/line_sums.hpp"
#include "krylith/base/vectors/reductions.hpp"
#include "krylith/base/vectors/support.hpp"
#include "krylith/kernels/epilogue.hpp"
#include "krylith/kernels/vectors/moves.hpp"
#include "krylith/kernels/vectors/reductions.hpp"

namespace krylith {
namespace {

constexpr std::string_view the_matrix = "the matrix";

/// Entry (i, j) is values[i * row_step + j * column_step].
template <class T>
struct Stepped {
  const Array<T>* values;  ///< Null stands for all ones
  Index rows, cols;
  Count row_step, column_step;
  bool conjugated = false;

  [[nodiscard]] Stepped operator()(Transpose op) const {
    if (op == Transpose::none) return *this;
    return {values, cols, rows, column_step, row_step, conjugated != (op == Transpose::conjugate)};
  }
  [[nodiscard]] Count bytes() const { return Count{rows} * cols * sizeof(T); }
};

template <class T>
Stepped<T> stepped(const LocalMatrix<T>& m) {
  const Dense<T>& dense = m.template arrays<Dense>();
  return {&dense.values, dense.rows, dense.cols, dense.row_stride(), dense.column_stride()};
}

/// y = a s + b y, where s[i] is the sum over j of M(i, j) F(i, j). M is read in the order of its memory.
template <class T>
void sum_rows(T a, const Stepped<T>& m, const Stepped<T>& f, T b, T* y) {
  const bool along = m.column_step == 1 && (m.row_step != 1 || m.cols > 1);
  const Transpose turn = along ? Transpose::none : Transpose::plain;
  const Stepped<T> lines = m(turn), factors = f(turn);
  sum_lines<T>(m.values->backend(),
               {.a = *m.values,
                .count = lines.rows,
                .width = lines.cols,
                .stride = lines.row_step,
                .b = f.values != nullptr ? f.values->data() : nullptr,
                .b_line_step = factors.row_step,
                .b_step = factors.column_step,
                .conjugates_a = m.conjugated,
                .conjugates_b = f.conjugated},
               along ? Direction::along : Direction::across, a, b, y);
}

/// The same, with the checks on y.
template <class T>
void add_sums(std::string_view operation, T a, const Stepped<T>& m, const Stepped<T>& f, T b,
              LocalVector<T>& y) {
  const BackendPtr& backend = m.values->backend();
  require_apart(the_matrix, *m.values, "y", y.array());
  if (f.values != nullptr) require_apart("an input", *f.values, "y", y.array());
  if (y.size() == 0) b = T{};
  prepare_vector("y", y, m.rows, the_matrix, backend);
  const bool reads_factors = f.values != nullptr && f.values != m.values;
  const ProfileScope scope(operation, *backend,
                           m.bytes() + (reads_factors ? f.values->bytes() : 0) + y.array().bytes());
  sum_rows(a, m, f, b, y.data());
}

template <class T>
void add_line_sums(T a, const LocalMatrix<T>& m, Transpose op, T b, LocalVector<T>& y) {
  const bool by_rows = op == Transpose::none;
  if (m.format() == Format::dense)
    return add_sums<T>(by_rows ? "add_row_sums" : "add_column_sums", a, stepped(m)(op), {}, b, y);
  multiply_add(a, m, op, LocalVector<T>(by_rows ? m.cols() : m.rows(), T{1}, m.backend()), b, y);
}

/// Whether the matrix's values are its rows, end to end.
template <class T>
bool is_flat(const Dense<T>& a) {
  return a.by_rows() && !a.has_gaps() && a.values.size() == a.entries();
}

}  // namespace

template <class T>
void multiply_add(std::type_identity_t<T> a, const LocalMatrix<T>& m, Transpose op, const LocalVector<T>& x,
                  std::type_identity_t<T> b, LocalVector<T>& y) {
  const bool plain = op == Transpose::none;
  if (m.format() == Format::dense) {
    const Stepped<T> entries = stepped(m)(op);
    require_apart(the_matrix, *entries.values, "y", y.array());
    if (x.columns() == 1) {
      check_operands(entries.rows, entries.cols, entries.values->backend(), "x", x, "y", y);
      return add_sums<T>("multiply_add", a, entries, {&x.array(), 0, 0, 0, 1}, b, y);
    }
  }
  check_operands(plain ? m.rows() : m.cols(), plain ? m.cols() : m.rows(), m.backend(), "x", x, "y", y);
  if (b == T{1}) return m.apply_add(a, x, y, op);
  if (plain && x.columns() == 1)
    return m.multiply(x.data(), {.y = y, .alpha = a, .b = b == T{} ? nullptr : y.data(), .beta = b});
  LocalVector<T> product;
  m.apply(x, product, op);
  y = a * product + b * y;
}

template <class T>
T bilinear_form(const LocalVector<T>& x, const LocalMatrix<T>& m, const LocalVector<T>& y) {
  const BackendPtr backend = m.backend();
  require_vector("x", x, m.rows(), the_matrix, *backend);
  require_vector("y", y, m.cols(), the_matrix, *backend);
  if (m.format() == Format::dense) {
    const Stepped<T> entries = stepped(m);
    const ProfileScope scope("bilinear_form", *backend, entries.bytes());
    Interim<T> product(entries.rows, backend);
    sum_rows<T>(1, entries, {&y.array(), 0, 0, 0, 1}, 0, product.data());
    const auto total =
        fold_elements(backend, entries.rows, kernels::SumProducts<T, T>{x, product.data(), true});
    return static_cast<T>(InDouble<T>(total[0]));
  }
  LocalVector<T> product(Array<T>(m.rows(), backend));
  multiply_add(T{1}, m, Transpose::none, y, T{}, product);
  return dot(x, product);
}

template <class T>
void add_row_sums(std::type_identity_t<T> a, const LocalMatrix<T>& m, std::type_identity_t<T> b,
                  LocalVector<T>& y) {
  add_line_sums(a, m, Transpose::none, b, y);
}

template <class T>
void add_column_sums(std::type_identity_t<T> a, const LocalMatrix<T>& m, std::type_identity_t<T> b,
                     LocalVector<T>& y) {
  add_line_sums(a, m, Transpose::plain, b, y);
}

template <class T>
void add_product_diagonal(std::type_identity_t<T> a, const LocalMatrix<T>& m, Transpose op_m,
                          const LocalMatrix<T>& n, Transpose op_n, std::type_identity_t<T> b,
                          LocalVector<T>& y) {
  const Stepped<T> left = stepped(m)(op_m), right = stepped(n)(op_n);
  if (left.rows != right.cols || left.cols != right.rows) {
    fail("op(M) is {} x {}, so op(N) must be {} x {}, but it is {} x {}", left.rows, left.cols, left.cols,
         left.rows, right.rows, right.cols);
  }
  require_same_place("M", *left.values->backend(), "N", *right.values->backend());
  add_sums("add_product_diagonal", a, left, right(Transpose::plain), b, y);
}

template <class T>
void gather_from_rows(const LocalMatrix<T>& m, const IndexMap& map, LocalVector<T>& y) {
  const Stepped<T> entries = stepped(m);
  if (map.size() != m.rows() || map.range() != m.cols()) {
    fail("the map sends {} indices to {} targets, but the matrix is {} x {}", map.size(), map.range(),
         m.rows(), m.cols());
  }
  require_same_place("the map", *map.backend(), the_matrix, *m.backend());
  require_apart(the_matrix, *entries.values, "y", y.array());
  prepare_vector("y", y, m.rows(), the_matrix, map.backend());
  const ProfileScope scope("gather_from_rows", *map.backend(), 2 * y.array().bytes() + map.targets().bytes());
  for_each_element(
      *map.backend(), y.size(),
      kernels::GatherValues<T>{{}, *entries.values, map.targets(), y, entries.row_step, entries.column_step});
}

template <class T>
StridedView<T> row_view(const LocalMatrix<T>& m, Index i) {
  const Stepped<T> entries = stepped(m);
  require_element(i, entries.rows, "row");
  return {*entries.values, i * entries.row_step, entries.cols, std::max<Count>(entries.column_step, 1)};
}

template <class T>
StridedView<T> column_view(const LocalMatrix<T>& m, Index j) {
  const Stepped<T> entries = stepped(m);
  require_element(j, entries.cols, "column");
  return {*entries.values, j * entries.column_step, entries.rows, std::max<Count>(entries.row_step, 1)};
}

template <class T>
StridedView<T> diagonal_view(const LocalMatrix<T>& m) {
  const Stepped<T> entries = stepped(m);
  return {*entries.values, 0, std::min(entries.rows, entries.cols),
          std::max<Count>(entries.row_step + entries.column_step, 1)};
}

template <class T>
void flatten(const LocalMatrix<T>& m, LocalVector<T>& y) {
  const Dense<T>& dense = m.template arrays<Dense>();
  const Count size = dense.entries();
  if (size > max_index) fail("the matrix has {} entries, but a vector has at most {} rows", size, max_index);
  require_apart(the_matrix, dense.values, "y", y.array());
  prepare_vector("y", y, size, the_matrix, dense.values.backend());
  const auto scope = profile_passes("flatten", y, 2);
  is_flat(dense) ? copy_values(dense.values, y.array())
                 : assign<T>(dense, {dense.rows, dense.cols, y.array()});
}

template <class T>
void unflatten(const LocalVector<T>& x, LocalMatrix<T>& m) {
  const Dense<T>& dense = m.template arrays<Dense>();
  require_vector("x", x, dense.entries(), the_matrix, *dense.values.backend());
  require_apart(the_matrix, dense.values, "x", x.array());
  const auto scope = profile_passes("unflatten", x, 2);
  is_flat(dense) ? copy_values(x.array(), dense.values)
                 : assign<T>(Dense<T>{dense.rows, dense.cols, x.array()}, dense);
  m.values_changed();
}

#define INSTANTIATE(T)                                                                                      \
  template void multiply_add(T, const LocalMatrix<T>&, Transpose, const LocalVector<T>&, T,                 \
                             LocalVector<T>&);                                                              \
  template T bilinear_form(const LocalVector<T>&, const LocalMatrix<T>&, const LocalVector<T>&);            \
  template void add_row_sums(T, const LocalMatrix<T>&, T, LocalVector<T>&);                                 \
  template void add_column_sums(T, const LocalMatrix<T>&, T, LocalVector<T>&);                              \
  template void add_product_diagonal(T, const LocalMatrix<T>&, Transpose, const LocalMatrix<T>&, Transpose, \
                                     T, LocalVector<T>&);                                                   \
  template void gather_from_rows(const LocalMatrix<T>&, const IndexMap&, LocalVector<T>&);                  \
  template StridedView<T> row_view(const LocalMatrix<T>&, Index);                                           \
  template StridedView<T> column_view(const LocalMatrix<T>&, Index);                                        \
  template StridedView<T> diagonal_view(const LocalMatrix<T>&);                                             \
  template void flatten(const LocalMatrix<T>&, LocalVector<T>&);                                            \
  template void unflatten(const LocalVector<T>&, LocalMatrix<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
