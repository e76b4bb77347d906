// The graph that orderings work on.
#pragma once

#include "krylith/base/storage/pattern.hpp"

namespace krylith {

/// The pattern of A + A^T, for a square one with sorted rows. It is `a` itself if that is symmetric.
Pattern symmetrized(const Pattern& a);

}  // namespace krylith
