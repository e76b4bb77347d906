// Polynomials in the matrix, scaled to a unit diagonal. They save no products, but theirs are in single
// precision and need no dot products. One thread at a time may use one.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// For a Hermitian definite matrix. It estimates the top of the spectrum itself.
template <class T>
struct Chebyshev : MatrixPreconditioner<T> {
  explicit Chebyshev(const LocalMatrix<T>& a, const PolynomialOptions& options = {});
};

/// A truncated and slightly damped Neumann series, for a matrix whose diagonal dominates.
template <class T>
struct Neumann : MatrixPreconditioner<T> {
  explicit Neumann(const LocalMatrix<T>& a, const PolynomialOptions& options = {});
};

}  // namespace krylith
