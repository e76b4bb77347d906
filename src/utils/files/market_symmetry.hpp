// From the stored half of a symmetric, skew-symmetric or Hermitian matrix to all of it.
#pragma once

#include <optional>
#include <string_view>

#include "krylith/utils/files/market_header.hpp"
#include "krylith/utils/files/matrix_file.hpp"

namespace krylith::files {

/// The first entry whose mirror image comes before it, if there is one.
std::optional<Count> find_mirrored_entry(const Contents& coordinates);

/// Appends the mirror image of each off-diagonal entry. The arrays must have room for them.
void mirror_coordinates(Symmetry symmetry, Contents& coordinates);

/// Replaces the packed columns of a lower triangle by the whole square.
void mirror_array(Symmetry symmetry, std::string_view file_name, Contents& array);

}  // namespace krylith::files
