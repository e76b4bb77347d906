// An estimate of the top of a spectrum, from a few steps of Lanczos's method.
#pragma once

#include "krylith/base/storage/storage.hpp"
#include "krylith/solvers/multigrid/level.hpp"

namespace krylith {

/// A little above the spectral radius of `a`, which is the level's scaled matrix.
template <class T, class P>
double spectral_radius(const Level<T>& level, const Storage<P>& a, bool hermitian);

}  // namespace krylith
