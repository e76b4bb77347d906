// Fixes unknowns by symmetric elimination, so that CG and multigrid still apply.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith {

template <class T>
class DirichletConditions {
 public:
  /// Copies the list, and stays on its backend. An unknown may be listed twice; its last value counts.
  DirichletConditions(Index unknowns, const Array<Index>& fixed);

  /// Zeroes the fixed rows and columns in place, and keeps what the columns held for the right-hand sides.
  /// The diagonal stays, and with it the matrix's scale; where it is zero or absent, it becomes 1. Call it
  /// again after each refill.
  void eliminate(LocalMatrix<T>& a);

  /// Turns a right-hand side of the matrix as it was into one of the matrix as it is, for which the solution
  /// has x[fixed[k]] = values[k]. A block takes a column of values for each of its own.
  void impose(const LocalVector<T>& values, LocalVector<T>& b) const;
  /// The same for values of zero.
  void impose_zeros(LocalVector<T>& b) const;

 private:
  void check(const LocalVector<T>& b) const;
  void set_fixed_rows(const T* values, LocalVector<T>& b) const;

  Array<Index> fixed_;
  Array<Index> places_;        ///< Of each unknown in `fixed_`, or -1
  LocalMatrix<T> columns_;     ///< What was taken out of the free rows
  Array<T> diagonal_;          ///< Of the fixed unknowns
  std::uint64_t version_ = 0;  ///< Of the matrix, as eliminate() left it
};

}  // namespace krylith
