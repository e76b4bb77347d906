#include "krylith/utils/files/market_symmetry.hpp"

#include <algorithm>
#include <functional>
#include <tuple>
#include <vector>

#include "krylith/utils/files/allocate.hpp"

namespace krylith::files {
namespace {

void mirror_value(Symmetry symmetry, bool complex, const double* value, double* image) {
  image[0] = symmetry == Symmetry::skew ? -value[0] : value[0];
  if (complex) image[1] = symmetry == Symmetry::symmetric ? value[1] : -value[1];
}

}  // namespace

std::optional<Count> find_mirrored_entry(const Contents& coordinates) {
  const Index* rows = coordinates.row_indices.get();
  const Index* cols = coordinates.column_indices.get();
  const Count n = coordinates.entries;
  // Nearly every file keeps to one triangle, and needs no sort.
  if (std::equal(rows, rows + n, cols, std::greater_equal()) ||
      std::equal(rows, rows + n, cols, std::less_equal()))
    return std::nullopt;

  std::vector<std::tuple<Index, Index, Count>> folded(n);
  for (Count k = 0; k < n; ++k) folded[k] = {std::min(rows[k], cols[k]), std::max(rows[k], cols[k]), k};
  std::sort(folded.begin(), folded.end());
  Count first = n;
  for (Count k = 1; k < n; ++k) {
    const Count a = std::get<Count>(folded[k - 1]), b = std::get<Count>(folded[k]);
    if (rows[a] != cols[a] && rows[a] == cols[b] && cols[a] == rows[b]) first = std::min(first, b);
  }
  return first < n ? std::optional(first) : std::nullopt;
}

void mirror_coordinates(Symmetry symmetry, Contents& coordinates) {
  Index* rows = coordinates.row_indices.get();
  Index* cols = coordinates.column_indices.get();
  double* values = coordinates.values.get();
  const int width = coordinates.complex ? 2 : 1;
  for (Count k = 0, stored = coordinates.entries; k < stored; ++k) {
    if (rows[k] == cols[k]) continue;
    const Count image = coordinates.entries++;
    rows[image] = cols[k];
    cols[image] = rows[k];
    mirror_value(symmetry, coordinates.complex, values + k * width, values + image * width);
  }
}

void mirror_array(Symmetry symmetry, std::string_view file_name, Contents& array) {
  const Count n = array.rows;
  const int width = array.complex ? 2 : 1;
  auto square = allocate<double>(n * n * width, file_name);
  const auto at = [&](Count i, Count j) { return square.get() + (j * n + i) * width; };
  const double* value = array.values.get();
  for (Count j = 0; j < n; ++j) {
    std::fill_n(at(j, j), width, 0.0);
    for (Count i = symmetry == Symmetry::skew ? j + 1 : j; i < n; ++i, value += width) {
      std::copy_n(value, width, at(i, j));
      if (i != j) mirror_value(symmetry, array.complex, value, at(j, i));
    }
  }
  array.values = std::move(square);
  array.entries = n * n;
}

}  // namespace krylith::files
