// Cheap measurements of a scaled level, by a few products with random vectors.
#pragma once

#include "krylith/base/storage/storage.hpp"
#include "krylith/solvers/multigrid/level.hpp"

namespace krylith {

/// Whether (u, A v) = (A u, v), as far as single precision can tell.
template <class P>
bool seems_hermitian(const Storage<P>& a, Index n, const BackendPtr& backend);

/// A little above the spectral radius of `a`, which is the level's scaled matrix.
template <class T, class P>
double spectral_radius(const Level<T>& level, const Storage<P>& a, bool hermitian);

}  // namespace krylith
