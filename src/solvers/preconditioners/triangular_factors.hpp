// Applies the inverse of (D + L) D^-1 (D + U), the form of both incomplete factors and Gauss-Seidel. Private.
#pragma once

#include "krylith/solvers/preconditioners/levels.hpp"

namespace krylith {

struct SubstitutionOptions {
  /// Row k stands for row rows[k] of the system, and column k for unknown columns[k]. Empty means for k.
  Array<Index> rows = {}, columns = {};
  double scale = 1;         ///< Of the result
  bool only_lower = false;  ///< Leaves D^-1 (D + U) out
};

/// `inverses` is D^-1, in the order of the levels. The matrix's own diagonal is ignored.
template <class T>
Prepared<T> substitute_exactly(const ByLevels<T>& factors, const Array<T>& inverses,
                               const SubstitutionOptions& options = {});

/// Jacobi sweeps in place of each substitution: only products, and so no levels. Anzt, Chow and Dongarra,
/// "Iterative sparse triangular solves for preconditioning", 2015.
template <class T>
Prepared<T> substitute_by_sweeps(const CheckedCsr<T>& factors, const Array<T>& inverses, int sweeps,
                                 const Array<Index>& rows);

}  // namespace krylith
