// From a method's name to its recurrence.
#pragma once

#include "krylith/solvers/krylov/method.hpp"
#include "krylith/solvers/options.hpp"

namespace krylith {

/// What a caller may give a method beyond the matrix and the preconditioner.
template <class T>
struct MethodInputs {
  std::shared_ptr<const Operator<T>> adjoint;  ///< For LSQR, where the operator is not a matrix
  LocalVector<T> deflation;
};

/// What is found once for a system, and serves every right-hand side.
template <class T>
struct MethodSetUp {
  std::function<MethodPtr<T>(const KrylovSystem<T>&)> make;
  Adjoint<T> adjoint = {};  ///< Of LSQR only
};

template <class T>
MethodSetUp<T> set_up_method(Method method, const Operator<T>& a, const KrylovSystem<T>& system,
                             const IterationOptions& options, const MethodInputs<T>& inputs);

template <class T>
double relative_tolerance(const IterationOptions& options) {
  return options.relative_tolerance.value_or(sizeof(Real<T>) == sizeof(float) ? 1e-5 : 1e-8);
}

/// The options that set_up_method() builds in, so that a change of them calls for another.
template <class T>
auto built_in_options(Method method, const IterationOptions& o) {
  return std::tuple(o.restart, o.compressed_basis, o.degree, o.shadow_vectors, o.subdomains, o.damping,
                    o.smallest_eigenvalue, o.largest_eigenvalue,
                    method == Method::lsqr ? relative_tolerance<T>(o) : 0,
                    method == Method::chebyshev && !o.smallest_eigenvalue ? o.max_iterations : 0);
}

}  // namespace krylith
