// Parts of a matrix in any format, made where it lives. Each is new CSR with sorted rows.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith {

/// Entry (i, j) is A(rows[i], cols[j]). The lists may be in any order, and rows may repeat.
template <class T>
[[nodiscard]] LocalMatrix<T> submatrix(const LocalMatrix<T>& a, const Array<Index>& rows,
                                       const Array<Index>& cols);
/// Entry (i, j) is A(first_row + i, first_col + j).
template <class T>
[[nodiscard]] LocalMatrix<T> submatrix(const LocalMatrix<T>& a, Index first_row, Index first_col,
                                       Index height, Index width);

/// Entry (i, j) is A(order[i], order[j]).
template <class T>
[[nodiscard]] LocalMatrix<T> permute(const LocalMatrix<T>& a, const Array<Index>& order);

enum class WithDiagonal { no, yes };

template <class T>
[[nodiscard]] LocalMatrix<T> lower_triangle(const LocalMatrix<T>& a,
                                            WithDiagonal diagonal = WithDiagonal::yes);
template <class T>
[[nodiscard]] LocalMatrix<T> upper_triangle(const LocalMatrix<T>& a,
                                            WithDiagonal diagonal = WithDiagonal::yes);

/// Without the entries off the diagonal whose magnitude is at most `threshold`.
template <class T>
[[nodiscard]] LocalMatrix<T> drop_small(const LocalMatrix<T>& a, double threshold = 0);

}  // namespace krylith
