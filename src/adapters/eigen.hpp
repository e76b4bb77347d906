// Eigen's sparse matrices and dense vectors, viewed in place. This header is optional: it alone needs Eigen.
// A view is valid until the Eigen object is resized, given another pattern or destroyed.
#pragma once

#include <Eigen/SparseCore>

#include "krylith/base/local_matrix.hpp"
#include "krylith/base/sparse_product.hpp"
#include "krylith/utils/error.hpp"

namespace krylith {
namespace detail {

/// The stored lines as rows: the matrix if it is row-major, else its transpose.
template <class Sparse, class T = typename Sparse::Scalar>
LocalMatrix<T> view_lines(const Eigen::SparseCompressedBase<Sparse>& a) {
  static_assert(std::is_same_v<typename Sparse::StorageIndex, Index>, "only 32-bit indices can be viewed");
  if (!a.isCompressed()) throw InvalidArgument("the Eigen matrix has gaps; call makeCompressed() first");
  const auto view = []<class V>(const V* data, Count size) {
    return Array<V>::view(const_cast<V*>(data), size);
  };
  return LocalMatrix<T>(Csr<T>{static_cast<Index>(a.outerSize()), static_cast<Index>(a.innerSize()),
                               view(a.outerIndexPtr(), a.outerSize() + 1),
                               view(a.innerIndexPtr(), a.nonZeros()), view(a.valuePtr(), a.nonZeros())});
}

}  // namespace detail

/// A row-major SparseMatrix, or a Map of one. After writing to its values, call values_changed().
template <class Sparse>
auto eigen_view(const Eigen::SparseCompressedBase<Sparse>& a) {
  static_assert(Sparse::IsRowMajor, "a column-major matrix needs eigen_view_symmetric or eigen_copy");
  return detail::view_lines(a);
}

/// A matrix of either order that equals its transpose, with both triangles stored. That is checked, to
/// rounding.
template <class Sparse>
auto eigen_view_symmetric(const Eigen::SparseCompressedBase<Sparse>& a) {
  static_assert(!is_complex<typename Sparse::Scalar>, "a complex matrix needs eigen_view or eigen_copy");
  auto lines = detail::view_lines(a);
  if (!lines.is_hermitian())
    throw InvalidArgument("the Eigen matrix is not symmetric; store it by rows, or use eigen_copy");
  return lines;
}

/// A copy of a matrix of either order.
template <class Sparse>
auto eigen_copy(const Eigen::SparseCompressedBase<Sparse>& a) {
  return Sparse::IsRowMajor ? detail::view_lines(a).clone() : transpose(detail::view_lines(a));
}

/// A vector, or a column-major matrix as a block of vectors.
template <class Plain, class T = typename Plain::Scalar>
LocalVector<T> eigen_view(const Eigen::PlainObjectBase<Plain>& x) {
  static_assert(!Plain::IsRowMajor, "a block of vectors must be column-major");
  return LocalVector<T>(Array<T>::view(const_cast<T*>(x.data()), x.size()), static_cast<Index>(x.cols()));
}

// A temporary would be gone before its view is used.
template <class T, int Options, class I>
void eigen_view(Eigen::SparseMatrix<T, Options, I>&&) = delete;
template <class T, int Options, class I>
void eigen_view_symmetric(Eigen::SparseMatrix<T, Options, I>&&) = delete;

}  // namespace krylith
