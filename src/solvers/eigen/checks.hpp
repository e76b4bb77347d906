// What the eigenvalue solvers require of their operands and options.
#pragma once

#include "krylith/base/local_matrix.hpp"
#include "krylith/base/operands.hpp"

namespace krylith {

template <class T>
inline constexpr double default_eigen_tolerance = sizeof(Real<T>) == sizeof(float) ? 1e-3 : 1e-6;

template <class T, class Options>
void check_eigenproblem(std::string_view user, const Operator<T>& a, const Options& options) {
  require_square(user, a);
  if (a.rows() == 0) fail("a matrix with no rows has no eigenvalues");
  if (const auto* matrix = dynamic_cast<const LocalMatrix<T>*>(&a)) static_cast<void>(matrix->survey());
  if (const double tolerance = options.tolerance.value_or(0); !(tolerance >= 0 && tolerance < 1))
    fail("the tolerance is {}, but must be at least 0 and below 1", tolerance);
  if (options.max_iterations < 1)
    fail("max_iterations is {}, but must be at least 1", options.max_iterations);
}

/// Only a matrix can be checked.
template <class T>
void require_hermitian(std::string_view user, std::string_view name, const Operator<T>& op) {
  const auto* matrix = dynamic_cast<const LocalMatrix<T>*>(&op);
  if (matrix == nullptr) return;
  static_cast<void>(matrix->survey());  // It refuses an entry that is not finite.
  if (!matrix->is_hermitian())
    fail("{} is not {}, which {} needs", name, is_complex<T> ? "Hermitian" : "symmetric", user);
}

template <class T>
void require_like(std::string_view name, const Operator<T>& other, const Operator<T>& a) {
  if (other.rows() != a.rows() || other.cols() != a.rows())
    fail("{} is {} x {}, but the matrix is {} x {}", name, other.rows(), other.cols(), a.rows(), a.cols());
  require_same_place(name, *other.backend(), "the matrix", *a.backend());
}

template <class T>
void check_guess(const LocalVector<T>& guess, const Operator<T>& a) {
  if (guess.rows() != a.rows()) fail("the guess has {} rows, but the matrix has {}", guess.rows(), a.rows());
  require_same_place("the guess", *guess.backend(), "the matrix", *a.backend());
  require_finite("the guess", guess.array());
}

}  // namespace krylith
