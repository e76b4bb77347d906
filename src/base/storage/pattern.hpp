// Checks and measurements of a sparse matrix's indices, which are the same for every scalar type.
#pragma once

#include <optional>

#include "krylith/base/launch.hpp"
#include "krylith/kernels/pattern.hpp"

namespace krylith {

void require_size(std::string_view array, Count size, Count expected);

/// Throws unless every index is at least `lowest` and below `end`.
kernels::IndexSurvey check_indices(std::string_view array, const Array<Index>& indices, Index end,
                                   Index lowest = 0);

/// Compressed rows whose offsets and columns have been checked.
struct Pattern {
  Pattern(Index rows, Index cols, OffsetArray offsets, Array<Index> columns);
  /// For sorted rows that the library made itself, which saves a pass over the columns.
  static Pattern trusted(Index rows, Index cols, OffsetArray offsets, Array<Index> columns);

  Index rows = 0, cols = 0;
  OffsetArray offsets;
  Array<Index> columns;
  bool sorted = true;  ///< Each row's columns rise strictly
  Count longest_row = 0, lower_bandwidth = 0, upper_bandwidth = 0;

  [[nodiscard]] const BackendPtr& backend() const { return columns.backend(); }
  [[nodiscard]] Count entries() const { return columns.size(); }
  [[nodiscard]] Count index_bytes() const {
    return columns.bytes() + offsets.size() * (offsets.is_wide() ? 8 : 4);
  }
  [[nodiscard]] kernels::CsrPattern view() const { return {rows, krylith::view(offsets), columns}; }
  /// With copies of any arrays that are a caller's, so that it can be kept after they have gone.
  [[nodiscard]] Pattern owned() const;
  [[nodiscard]] double mean_row_length() const {
    return static_cast<double>(entries()) / (rows > 0 ? rows : 1);
  }
  /// The team that suits a pass along the rows, if each entry stands for this many values.
  [[nodiscard]] int lanes(int values_per_entry = 1) const;
  [[nodiscard]] Array<Index> row_of_each_entry() const;
  /// The length of each row, less its first `skipped` entries.
  [[nodiscard]] Array<Index> row_lengths(Index skipped = 0) const;
  /// The pattern of the square blocks that hold any entry. Rows must be sorted, here and below.
  [[nodiscard]] Pattern blocks(int size) const;
  /// The block size up to `largest` that seems to store the fewest bytes, judging by a sample of rows.
  [[nodiscard]] int best_block_size(int largest, int value_bytes, int index_bytes) const;
  /// The diagonals that have entries, from left to right; nothing if there are more than `most`.
  [[nodiscard]] std::optional<std::vector<kernels::FoundDiagonal>> diagonals(Count most) const;

  /// The most values that a conversion may store.
  [[nodiscard]] double fill_limit(Format format, const ConvertOptions& options) const;
  /// Throws ConversionRefused if `stored` values are too many.
  void check_fill(Format format, const ConvertOptions& options, double stored, std::string_view cause) const;

 private:
  Pattern() = default;
  /// Returns the rows that start at or below the last column of the row before.
  Count survey_rows();
};

/// A pattern's rows in stretches of equal work, for row folds.
class Segments {
 public:
  explicit Segments(const Pattern& pattern, Count row_cost = 1);
  [[nodiscard]] const kernels::SegmentedRows& view() const { return view_; }

 private:
  Array<kernels::Segment> segments_;
  Array<std::complex<double>> pieces_;
  kernels::SegmentedRows view_;
};

}  // namespace krylith
