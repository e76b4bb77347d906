#include "krylith/base/dense/arrays.hpp"

#include "krylith/base/launch.hpp"
#include "krylith/base/profiler.hpp"
#include "krylith/base/vectors/copy.hpp"
#include "krylith/kernels/dense/combine.hpp"
#include "krylith/kernels/dense/factors.hpp"

namespace krylith {
namespace {

/// Whether A, without gaps, has the same values in either order.
template <class T>
bool is_one_run(const Dense<T>& a) {
  return (a.rows <= 1 || a.cols <= 1) && !a.has_gaps();
}

/// The vectors' kernels stream faster, but take longer to set up.
constexpr Count entries_to_stream = 1 << 15;

/// Z = alpha X + beta Y, where Y is in Z's order, or null.
template <class T>
void launch_combination(T alpha, const DenseOperand<T>& x, T beta, const Dense<T>* y, const Dense<T>& z) {
  if (z.entries() == 0) return;
  const Dense<T>& a = x.entries;
  Backend& backend = *z.values.backend();
  const bool is_copy = !y && alpha == T{1};
  const ProfileScope scope(is_copy ? "dense copy or transpose" : "dense sum or multiple", backend,
                           (y ? 3 : 2) * z.entries() * Count{sizeof(T)});
  const bool is_flat =
      (a.order == z.order || is_one_run(a)) && !a.has_gaps() && !z.has_gaps() && !(y && y->has_gaps());
  if (is_flat && !x.conjugated && z.entries() >= entries_to_stream) {
    if (is_copy) return copy_values(a.values.slice(0, z.entries()), z.values.slice(0, z.entries()));
    const auto vector = [&](const Dense<T>& m) {
      return LocalVector<T>(m.values.slice(0, z.entries()), z.lines());
    };
    LocalVector<T> sum = vector(z);
    sum = alpha * vector(a) + beta * vector(y ? *y : a);
    return;
  }
  kernels::CombineDense<T> kernel{z.lines(), z.line_length(), layout_of(a), x.conjugated, alpha, beta};
  if (!z.by_rows()) std::swap(kernel.x.row_stride, kernel.x.column_stride);
  if (y) kernel.y = y->values, kernel.y_stride = y->line_stride();
  kernel.z = z.values, kernel.z_stride = z.line_stride();
  if (is_flat) kernel.rows = 1, kernel.cols = z.entries(), kernel.x.column_stride = 1;
  backend.run(z.entries(), kernel);
}

/// The letter that makes this operand of the matrix that BLAS sees. There is none for a plain conjugate.
template <class T>
char blas_operation(DenseOperand<T>& a) {
  if (a.conjugated && !a.entries.by_rows()) a.entries = packed(a.entries, Order::row_major);
  return a.conjugated ? 'C' : a.entries.by_rows() ? 'T' : 'N';
}

}  // namespace

template <class T>
void assign(const DenseOperand<T>& x, const Dense<T>& z, T factor) {
  if (factor != T{}) return launch_combination<T>(factor, x, 0, nullptr, z);
  if (!z.has_gaps()) return fill(z.values.slice(0, z.entries()));
  assign<T>(Dense<T>{z.rows, z.cols, zeros<T>(z.entries(), z.values.backend()), z.order}, z);
}

template <class T>
void combine(T alpha, const Dense<T>& x, T beta, const Dense<T>& y, const Dense<T>& z) {
  if (beta == T{}) return assign<T>(x, z, alpha);
  if (alpha == T{}) return assign<T>(y, z, beta);
  if (y.order == z.order) return launch_combination<T>(alpha, x, beta, &y, z);
  const Dense<T> aligned = x.order == z.order ? x : packed(x, z.order);
  launch_combination<T>(beta, y, alpha, &aligned, z);
}

template <class T>
Dense<T> copy_of(const DenseOperand<T>& a, Order order) {
  Dense<T> copy = make_dense<T>(a.entries.rows, a.entries.cols, order, a.entries.values.backend());
  assign(a, copy);
  return copy;
}

template <class T>
Dense<T> packed(const Dense<T>& a, Order order) {
  if (!is_one_run(a) && (a.order != order || a.has_gaps())) return copy_of<T>(a, order);
  return {a.rows, a.cols, a.values.slice(0, a.entries()), order};
}

template <class T>
Dense<T> part_of(const Dense<T>& a, kernels::DensePart part) {
  Dense<T> z = make_dense<T>(a.cols, a.cols, Order::row_major, a.values.backend());
  z.values.backend()->run(z.entries(), kernels::CopyDensePart<T>{part, layout_of(a), z.values});
  return z;
}

template <class T>
void multiply_add(T alpha, DenseOperand<T> a, DenseOperand<T> b, T beta, const Dense<T>& c) {
  if (c.entries() == 0) return;
  // Libraries differ in whether they read A and B here, and none takes an empty one.
  if (a.entries.cols == 0 || alpha == T{}) return assign<T>(c, c, beta);
  // BLAS writes by columns, so for a C stored by rows it computes C^T = B^T A^T. A vector becomes a column.
  const bool transposes = is_one_run(c) ? c.cols > 1 : c.by_rows();
  if (transposes) {
    std::swap(a, b);
    a.entries = a.entries.transposed(), b.entries = b.entries.transposed();
  }
  const auto length = static_cast<Index>(c.entries());
  const blas::Matrix result =
      is_one_run(c) ? blas::Matrix{c.values.data(), length, 1, length} : blas_matrix(c);
  const char op_a = blas_operation(a), op_b = blas_operation(b);
  c.values.backend()->run_dense({blas_letter<T>, blas::Gemm{op_a, op_b, &alpha, &beta, blas_matrix(a.entries),
                                                            blas_matrix(b.entries), result}});
}

#define INSTANTIATE(T)                                                            \
  template void assign(const DenseOperand<T>&, const Dense<T>&, T);               \
  template void combine(T, const Dense<T>&, T, const Dense<T>&, const Dense<T>&); \
  template Dense<T> copy_of(const DenseOperand<T>&, Order);                       \
  template Dense<T> packed(const Dense<T>&, Order);                               \
  template Dense<T> part_of(const Dense<T>&, kernels::DensePart);                 \
  template void multiply_add(T, DenseOperand<T>, DenseOperand<T>, T, const Dense<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
