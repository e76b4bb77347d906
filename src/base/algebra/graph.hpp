// What the orderings share.
#pragma once

#include "krylith/base/algebra/ordering.hpp"
#include "krylith/base/storage/pattern.hpp"

namespace krylith {

/// The pattern of A + A^T, for a square one with sorted rows. It is `a` itself if that is symmetric.
Pattern symmetrized(const Pattern& a);

/// The nodes by their colour, which is below `count`. Some colours may be empty.
Colouring sort_by_colour(const Array<Index>& colours, Index count);
/// Those whose flag is 0 and not 1, ascending.
Array<Index> unflagged_nodes(const Array<Index>& flags);

}  // namespace krylith
