// Block Jacobi or block Gauss-Seidel over the fields of a coupled problem.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

template <class T>
struct FieldSplit : MatrixPreconditioner<T> {
  /// Makes an approximate inverse of a field's diagonal block. By default that is multigrid.
  using Factory = std::function<std::shared_ptr<const Operator<T>>(Index field, const LocalMatrix<T>& block)>;

  explicit FieldSplit(const LocalMatrix<T>& a, const FieldLayout& layout = {},
                      FieldForm form = FieldForm::multiplicative, Factory inverse = nullptr);
  /// Takes the field of each row, from 0 to 31, on any backend.
  FieldSplit(const LocalMatrix<T>& a, const Array<Index>& fields, FieldForm form = FieldForm::multiplicative,
             Factory inverse = nullptr);
};

}  // namespace krylith
