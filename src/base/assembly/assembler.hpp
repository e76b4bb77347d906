// Builds matrices and vectors from triplets or elements, on the backend of their arrays.
//
// An assembler sorts the indices once, and keeps none of the caller's arrays. Values that meet are summed in
// a fixed order. A negative index drops its values. Copies share their data.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith {

/// The unknowns of element e are indices[e * size] up to indices[(e + 1) * size]. Pad smaller elements with
/// -1.
struct Elements {
  Array<Index> indices;
  Index size = 1;
};

class MatrixAssembler {
 public:
  /// Triplets: value k belongs at (row_indices[k], columns[k]).
  MatrixAssembler(Index rows, Index cols, const Array<Index>& row_indices, const Array<Index>& columns)
      : MatrixAssembler(rows, cols, Elements{row_indices}, Elements{columns}) {}
  /// The values are the elements' matrices, one after another, each by rows.
  MatrixAssembler(Index unknowns, const Elements& elements)
      : MatrixAssembler(unknowns, unknowns, elements, elements) {}
  /// The same with other unknowns for the columns than for the rows, as between two spaces of a mixed method.
  MatrixAssembler(Index rows, Index cols, const Elements& of_rows, const Elements& of_columns);

  [[nodiscard]] Index rows() const;
  [[nodiscard]] Index cols() const;
  [[nodiscard]] BackendPtr backend() const;
  /// How many values each call takes, the dropped ones included.
  [[nodiscard]] Count value_count() const;

  /// CSR with sorted rows, and an entry wherever a value belongs, even a zero. All share one pattern.
  template <class T>
  [[nodiscard]] LocalMatrix<T> assemble(const Array<T>& values) const;
  /// The same into a matrix of this shape, whose format stays and whose solvers follow. CSR or COO on this
  /// pattern is overwritten in place; another matrix gets new arrays.
  template <class T>
  void refill(const Array<T>& values, LocalMatrix<T>& a) const;

 private:
  struct Plan;
  [[nodiscard]] const Plan& plan() const;

  std::shared_ptr<const Plan> plan_;
};

class VectorAssembler {
 public:
  /// Value k belongs in row indices[k]. For elements' vectors, these are the indices of the Elements.
  VectorAssembler(Index rows, const Array<Index>& indices);

  [[nodiscard]] Index rows() const;
  [[nodiscard]] BackendPtr backend() const;
  [[nodiscard]] Count value_count() const;

  template <class T>
  [[nodiscard]] LocalVector<T> assemble(const Array<T>& values) const {
    LocalVector<T> b;
    refill(values, b);
    return b;
  }
  /// Overwrites b. An empty one is made.
  template <class T>
  void refill(const Array<T>& values, LocalVector<T>& b) const;

 private:
  struct Plan;
  [[nodiscard]] const Plan& plan() const;

  std::shared_ptr<const Plan> plan_;
};

}  // namespace krylith
