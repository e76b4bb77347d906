// Checks on a caller's lists of rows or columns, and room for the matrices that are made from them.
#pragma once

#include "krylith/base/launch.hpp"

namespace krylith {

/// Throws unless the list is on the backend, with indices from 0 to below `end`.
void check_list(std::string_view name, const Array<Index>& list, Index end, const Backend& backend);

/// Each index less `base`, in 32 bits and on the same backend. Throws if one does not fit.
Array<Index> narrowed(std::string_view name, const Array<Count>& wide, Index base = 0);

/// Where each index below `end` stands in the list, or -1. Also throws if one is listed twice.
Array<Index> places_in_list(std::string_view name, const Array<Index>& list, Index end,
                            const BackendPtr& backend);

/// With rows of these lengths, whose sum is at most `bound`. Only its offsets are initialised.
template <class T>
Csr<T> csr_with_lengths(const Array<Index>& lengths, Index cols, Count bound) {
  const auto [offsets, entries] = scan(lengths, bound);
  const BackendPtr& backend = lengths.backend();
  return {static_cast<Index>(lengths.size()), cols, offsets, {entries, backend}, {entries, backend}};
}

}  // namespace krylith
