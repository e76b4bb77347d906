// Sums, scalings and shifts of matrices in any format, where they live.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith {

/// alpha A + beta B: DENSE if both are, and else CSR with an entry wherever either has one. The values of a
/// matrix whose factor is zero are not read.
template <class T>
[[nodiscard]] LocalMatrix<T> add(std::type_identity_t<T> alpha, const LocalMatrix<T>& a,
                                 std::type_identity_t<T> beta, const LocalMatrix<T>& b);

/// Throws SingularMatrix if an entry of the diagonal is zero, absent or not finite.
template <class T>
[[nodiscard]] LocalVector<T> inverse_diagonal(const LocalMatrix<T>& a);

// The rest work in place and keep the format, so views and solvers follow.

/// A = diag(d) A
template <class T>
void scale_rows(const LocalVector<T>& d, LocalMatrix<T>& a);
/// A = A diag(d)
template <class T>
void scale_columns(const LocalVector<T>& d, LocalMatrix<T>& a);
/// A = diag(left) A diag(right), in one pass
template <class T>
void scale_rows_and_columns(const LocalVector<T>& left, const LocalVector<T>& right, LocalMatrix<T>& a);

enum class Entries { all, diagonal, off_diagonal };

template <class T>
void scale_entries(std::type_identity_t<T> factor, LocalMatrix<T>& a, Entries part);

// A shift gives the matrix new arrays if it has to insert an entry, or to merge one that is stored in pieces.

/// Adds to each entry that the matrix has in this part. For the diagonal, it is A + amount I.
template <class T>
void shift_entries(std::type_identity_t<T> amount, LocalMatrix<T>& a, Entries part);
/// A += diag(d)
template <class T>
void add_to_diagonal(const LocalVector<T>& d, LocalMatrix<T>& a);

}  // namespace krylith
