// Orders of the rows of a square matrix, found where it lives. Rows i and j are coupled if A has an entry at
// (i, j) or (j, i), even an explicit zero. Colours and sets repeat on one backend, but may differ between
// two.
#pragma once

#include "krylith/base/local_matrix.hpp"

namespace krylith {

struct Colouring {
  Array<Index> order;         ///< The rows, colour by colour, and ascending within each
  std::vector<Index> starts;  ///< Colour c is order[starts[c]] up to order[starts[c + 1]]. None is empty.

  [[nodiscard]] Index colours() const { return static_cast<Index>(starts.size()) - 1; }
};

/// No two rows of a colour are coupled.
template <class T>
[[nodiscard]] Colouring colour(const LocalMatrix<T>& a);

/// Ascending rows, of which no two are coupled, and to which no other can be added.
template <class T>
[[nodiscard]] Array<Index> maximal_independent_set(const LocalMatrix<T>& a);

/// An order for permute() that narrows the band. It is the same on every backend.
template <class T>
[[nodiscard]] Array<Index> reverse_cuthill_mckee(const LocalMatrix<T>& a);

}  // namespace krylith
