#include "krylith/base/dense/arrays.hpp"

#include "krylith/base/launch.hpp"
#include "krylith/kernels/dense/combine.hpp"
#include "krylith/kernels/dense/factors.hpp"

namespace krylith {
namespace {

/// Whether A, without gaps, has the same values in either order.
template <class T>
bool is_one_run(const Dense<T>& a) {
  return (a.rows <= 1 || a.cols <= 1) && !a.has_gaps();
}

/// Z = alpha X + beta Y, where Y is in Z's order, or null.
template <class T>
void launch_combination(T alpha, const DenseOperand<T>& x, T beta, const Dense<T>* y, const Dense<T>& z) {
  if (z.entries() == 0) return;
  const Dense<T>& a = x.entries;
  kernels::CombineDense<T> kernel{z.lines(), z.line_length(), layout_of(a), x.conjugated, alpha, beta};
  if (!z.by_rows()) std::swap(kernel.x.row_stride, kernel.x.column_stride);
  if (y) kernel.y = y->values, kernel.y_stride = y->line_stride();
  kernel.z = z.values, kernel.z_stride = z.line_stride();
  if ((a.order == z.order || is_one_run(a)) && !a.has_gaps() && !z.has_gaps() && !(y && y->has_gaps()))
    kernel.rows = 1, kernel.cols = z.entries(), kernel.x.column_stride = 1;
  z.values.backend()->run(z.entries(), kernel);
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
  launch_combination<T>(factor, x, 0, nullptr, z);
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
  Backend& backend = *c.values.backend();
  if (a.entries.cols == 0 || alpha == T{}) {
    // Libraries differ in whether they read A and B here, and none takes an empty one.
    if (beta != T{}) return assign<T>(c, c, beta);
    if (!c.has_gaps()) return fill(c.values.slice(0, c.entries()));
    return assign<T>(Dense<T>{c.rows, c.cols, zeros<T>(c.entries(), c.values.backend()), c.order}, c);
  }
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
  backend.run_dense({blas_letter<T>, blas::Gemm{op_a, op_b, &alpha, &beta, blas_matrix(a.entries),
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
