// The spaces that deflated CG projects out.
#pragma once

#include "krylith/base/local_matrix.hpp"
#include "krylith/solvers/krylov/method.hpp"

namespace krylith {

/// Applies Z (Z^H A Z)^-1 Z^H, for a Z whose columns may depend on each other. Null if it has none.
template <class T>
using CoarseSolve = Multiply<T>;

/// Z is the caller's vectors.
template <class T>
CoarseSolve<T> deflate_vectors(const KrylovSystem<T>& system, const LocalVector<T>& vectors);

/// Z holds a constant for each subdomain and each unknown of a node, `most` in all. Zero suits the size.
template <class T>
CoarseSolve<T> deflate_subdomains(const LocalMatrix<T>& a, int most);

template <class T>
MethodPtr<T> make_deflated_cg(const KrylovSystem<T>& system, CoarseSolve<T> q);

}  // namespace krylith
