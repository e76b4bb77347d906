// Work on the arrays of dense matrices, in any order and with any gaps. Nothing here checks its operands.
#pragma once

#include "krylith/base/dense_call.hpp"
#include "krylith/base/local_matrix.hpp"
#include "krylith/kernels/layouts.hpp"

namespace krylith {

namespace kernels {
enum class DensePart;
}

/// op(A), in A's memory.
template <class T>
struct DenseOperand {
  Dense<T> entries;
  bool conjugated;

  DenseOperand(const Dense<T>& a, Transpose op = Transpose::none)
      : entries(op == Transpose::none ? a : a.transposed()),
        conjugated(is_complex<T> && op == Transpose::conjugate) {}
};

/// Not initialised, and without gaps.
template <class T>
Dense<T> make_dense(Index rows, Index cols, Order order, const BackendPtr& backend) {
  return {rows, cols, {Count{rows} * cols, backend}, order};
}

/// A block of vectors as a matrix, in the same memory.
template <class T>
Dense<T> columns_of(const LocalVector<T>& x) {
  return {x.rows(), x.columns(), x.array(), Order::column_major};
}

template <class T>
kernels::DenseLayout<T> layout_of(const Dense<T>& a) {
  return {a.cols, a.values, a.row_stride(), a.column_stride()};
}

/// A as BLAS sees it, which for one stored by rows is its transpose.
template <class T>
blas::Matrix blas_matrix(const Dense<T>& a) {
  return {a.values.data(), a.line_length(), a.lines(), a.line_stride()};
}

/// Z = factor X. Here and in combine(), Z is one of the operands entry for entry, or lies apart from them.
template <class T>
void assign(const DenseOperand<T>& x, const Dense<T>& z, T factor = 1);

/// Z = alpha X + beta Y. An operand whose factor is zero is not read.
template <class T>
void combine(T alpha, const Dense<T>& x, T beta, const Dense<T>& y, const Dense<T>& z);

/// In new memory, without gaps.
template <class T>
Dense<T> copy_of(const DenseOperand<T>& a, Order order);

/// In this order, with no values but its entries. It is in A's memory if that will do.
template <class T>
Dense<T> packed(const Dense<T>& a, Order order);

/// A triangle of the top square of an A that is not wide, in new memory and stored by rows.
template <class T>
Dense<T> part_of(const Dense<T>& a, kernels::DensePart part);

/// C = alpha A B + beta C. Where beta is zero, C is not read.
template <class T>
void multiply_add(T alpha, DenseOperand<T> a, DenseOperand<T> b, T beta, const Dense<T>& c);

}  // namespace krylith
