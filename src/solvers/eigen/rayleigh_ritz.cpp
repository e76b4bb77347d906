// Duersch, Shao, Yang and Gu, "A robust and efficient implementation of LOBPCG", SIAM J. Sci. Comput. 40
// (2018).
#include "krylith/solvers/eigen/rayleigh_ritz.hpp"

#include <algorithm>

#include "krylith/utils/fail.hpp"

// Fortran takes everything by address, and adds the length of each letter at the end.
extern "C" {
void dsyev_(const char& job, const char& triangle, const int& n, double* a, const int& stride, double* values,
            double* work, const int& work_size, int& info, std::size_t, std::size_t);
void zheev_(const char& job, const char& triangle, const int& n, void* a, const int& stride, double* values,
            void* work, const int& work_size, double* real_work, int& info, std::size_t, std::size_t);
}

namespace krylith {
namespace {

/// Replaces a Hermitian matrix by its eigenvectors, and returns its eigenvalues, rising.
template <class S>
std::vector<double> diagonalise(SmallMatrix<S>& a) {
  const int n = a.rows;
  std::vector<double> values(n), real_work(3 * n);
  std::vector<S> work(3 * n);
  int info = 0;
  if (n == 0) return values;
  if constexpr (is_complex<S>) {
    zheev_('V', 'L', n, a.values.data(), n, values.data(), work.data(), 3 * n, real_work.data(), info, 1, 1);
  } else {
    dsyev_('V', 'L', n, a.values.data(), n, values.data(), work.data(), 3 * n, info, 1, 1);
  }
  if (info != 0) fail<BackendError>("LAPACK could not diagonalise a matrix of {} rows", n);
  return values;
}

template <class S>
S conjugated(S value) {
  if constexpr (is_complex<S>) return std::conj(value);
  return value;
}

template <class S>
SmallMatrix<S> operator*(const SmallMatrix<S>& a, const SmallMatrix<S>& b) {
  SmallMatrix<S> c(a.rows, b.cols);
  for (Index j = 0; j < b.cols; ++j)
    for (Index k = 0; k < a.cols; ++k)
      for (Index i = 0; i < a.rows; ++i) c(i, j) += a(i, k) * b(k, j);
  return c;
}

template <class S>
SmallMatrix<S> adjoint(const SmallMatrix<S>& a) {
  SmallMatrix<S> c(a.cols, a.rows);
  for (Index j = 0; j < a.cols; ++j)
    for (Index i = 0; i < a.rows; ++i) c(j, i) = conjugated(a(i, j));
  return c;
}

template <class S>
void mirror_lower_triangle(SmallMatrix<S>& a) {
  for (Index j = 0; j < a.cols; ++j)
    for (Index i = j; i < a.rows; ++i) a(j, i) = i == j ? std::real(a(i, j)) : conjugated(a(i, j));
}

/// The combinations of some vectors that are orthonormal, given their Gram matrix: Stathopoulos and Wu's
/// SVQB. Nothing, if that is indefinite.
template <class S>
std::optional<SmallMatrix<S>> orthonormalising(SmallMatrix<S> gram, double epsilon) {
  const Index n = gram.rows;
  std::vector<double> scales(n);
  for (Index i = 0; i < n; ++i) scales[i] = gram(i, i) == S{} ? 0 : 1 / std::sqrt(std::abs(gram(i, i)));
  for (Index j = 0; j < n; ++j)
    for (Index i = 0; i < n; ++i) gram(i, j) = gram(i, j) * scales[i] * scales[j];
  const std::vector<double> values = diagonalise(gram);
  if (n > 0 && values.front() < -0.1) return {};
  // Rounding errors grow by the inverse of what is kept.
  const double least = n > 0 ? std::pow(epsilon, 0.65) * values.back() : 0;
  const Index dropped = std::ranges::upper_bound(values, least) - values.begin();
  SmallMatrix<S> combinations(n, n - dropped);
  for (Index j = dropped; j < n; ++j)
    for (Index i = 0; i < n; ++i)
      combinations(i, j - dropped) = gram(i, j) * (scales[i] / std::sqrt(values[j]));
  return combinations;
}

}  // namespace

template <class S>
std::optional<RitzBasis<S>> rayleigh_ritz(SmallMatrix<S> projected, SmallMatrix<S> gram, Index count,
                                          const std::vector<Index>& moving, double epsilon) {
  mirror_lower_triangle(projected), mirror_lower_triangle(gram);
  const auto basis = orthonormalising(gram, epsilon);
  if (!basis || basis->cols < count) return {};
  SmallMatrix<S> vectors = adjoint(*basis) * projected * *basis;
  std::vector<double> values = diagonalise(vectors);
  values.resize(count);
  SmallMatrix<S> ritz = *basis * vectors;

  // What the new vectors lack of the old ones lies among the other Ritz vectors, and so is orthogonal to
  // them.
  const Index n = gram.rows;
  SmallMatrix<S> others(n, ritz.cols - count), old(n, std::ssize(moving));
  std::copy(ritz.values.begin() + Count{n} * count, ritz.values.end(), others.values.begin());
  for (Index j = 0; j < old.cols; ++j) std::copy_n(&gram(0, moving[j]), n, &old(0, j));
  const SmallMatrix<S> steps = adjoint(others) * old;
  ritz.cols = count, ritz.values.resize(Count{n} * count);
  if (const auto independent = orthonormalising(adjoint(steps) * steps, epsilon)) {
    const SmallMatrix<S> directions = others * steps * *independent;
    ritz.cols += directions.cols;
    ritz.values.insert(ritz.values.end(), directions.values.begin(), directions.values.end());
  }
  return RitzBasis<S>{std::move(values), std::move(ritz)};
}

#define INSTANTIATE(S)                                                                      \
  template std::optional<RitzBasis<S>> rayleigh_ritz(SmallMatrix<S>, SmallMatrix<S>, Index, \
                                                     const std::vector<Index>&, double);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)

}  // namespace krylith
