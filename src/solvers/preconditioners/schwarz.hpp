// Overlapping subdomains, each solved on its own.
#pragma once

#include "krylith/solvers/preconditioners/matrix_preconditioner.hpp"
#include "krylith/solvers/preconditioners/options.hpp"

namespace krylith {

/// Adds up the subdomains' solutions, which keeps symmetry. `local` gets one block-diagonal matrix that holds
/// them all, and is ILU(0) by default.
template <class T>
struct Schwarz : MatrixPreconditioner<T> {
  explicit Schwarz(const LocalMatrix<T>& a, const SubdomainOptions& options = {},
                   InverseFactory<T> local = nullptr);
};

/// Takes each unknown from the subdomain that owns it, which needs fewer iterations but is not symmetric.
template <class T>
struct RestrictedSchwarz : MatrixPreconditioner<T> {
  explicit RestrictedSchwarz(const LocalMatrix<T>& a, const SubdomainOptions& options = {},
                             InverseFactory<T> local = nullptr);
};

}  // namespace krylith
