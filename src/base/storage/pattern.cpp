#include "krylith/base/storage/pattern.hpp"

#include <algorithm>
#include <bit>

#include "krylith/kernels/block_pattern.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {

using namespace kernels;

namespace {
constexpr Count sample_size = 1024;
}

void require_size(std::string_view array, Count size, Count expected) {
  if (size != expected) fail("the array '{}' has {} elements, but should have {}", array, size, expected);
}

IndexSurvey check_indices(std::string_view array, const Array<Index>& indices, Index end, Index lowest) {
  const IndexSurvey survey = reduce(indices.backend(), indices.size(), SurveyIndices{indices, lowest, end});
  if (survey.out_of_range) {
    const Count k = survey.out_of_range.position();
    fail("{}[{}] is {}, which is out of range: indices count from 0 and must be below {}", array, k,
         indices.get(k), end);
  }
  return survey;
}

Pattern::Pattern(Index rows, Index cols, OffsetArray offsets, Array<Index> columns)
    : rows(rows), cols(cols), offsets(std::move(offsets)), columns(std::move(columns)) {
  require_size("row_offsets", this->offsets.size(), Count{rows} + 1);
  if (rows == 0) require_size("columns", entries(), 0);
  const Count restarts = survey_rows();
  const IndexSurvey order = check_indices("columns", this->columns, cols);
  sorted = order.falls + order.repeats == restarts;
}

Pattern Pattern::trusted(Index rows, Index cols, OffsetArray offsets, Array<Index> columns) {
  Pattern pattern;
  pattern.rows = rows, pattern.cols = cols;
  pattern.offsets = std::move(offsets), pattern.columns = std::move(columns);
  pattern.survey_rows();
  return pattern;
}

Count Pattern::survey_rows() {
  const RowSurvey survey = reduce(backend(), rows, SurveyRows{view(), entries()});
  if (survey.bad_offset) {
    const Count i = survey.bad_offset.position();
    const std::vector<Count> ends = offsets.map([&](const auto& all) { return all.slice(i, 2); }).to_vector();
    fail("row {} runs from offset {} to {}, but row_offsets must rise from 0 to the number of entries, {}", i,
         ends[0], ends[1], entries());
  }

  longest_row = survey.longest, lower_bandwidth = survey.lower_bandwidth,
  upper_bandwidth = survey.upper_bandwidth;
  return survey.restarts;
}

Pattern Pattern::owned() const {
  const auto own = [](const auto& array) { return array.is_view() ? array.clone(array.backend()) : array; };
  Pattern pattern = *this;
  pattern.offsets = offsets.map(own), pattern.columns = own(columns);
  return pattern;
}

int Pattern::lanes(int values_per_entry) const {
  // A lane with fewer than about four values spends its time waiting for the row's offsets.
  const double wanted = std::max(mean_row_length() * values_per_entry / 3, longest_row / 256.0);
  return std::bit_floor(static_cast<unsigned>(std::clamp(wanted, 1.0, 32.0)));
}

Array<Index> Pattern::row_of_each_entry() const {
  Array<Index> result(entries(), backend());
  backend()->run(rows, RowOfEachEntry{lanes(), view().offsets, result});
  return result;
}

Array<Index> Pattern::row_lengths(Index skipped) const {
  Array<Index> lengths(rows, backend());
  backend()->run(rows, RowLengths{view().offsets, skipped, lengths});
  return lengths;
}

Pattern Pattern::blocks(int size) const {
  if (size == 1) return *this;
  const Index block_rows = divide_up(rows, size), block_cols = divide_up(cols, size);
  if (rows > 0 && rows % size == 0 && entries() % (size * size) == 0) {
    const Array<Index> block_columns(entries() / (size * size), backend()),
        not_full = zeros<Index>(1, backend());
    const OffsetArray block_offsets = make_offsets(block_rows, block_columns.size(), backend());
    backend()->run(block_rows,
                   ListFullBlocks{view(), size, krylith::view(block_offsets), block_columns, not_full});
    if (not_full.get(0) == 0) return trusted(block_rows, block_cols, block_offsets, block_columns);
  }
  const Array<Index> lengths(block_rows, backend());
  backend()->run(block_rows, CountBlocks{view(), size, lengths});
  const auto [block_offsets, count] = scan(lengths, entries());
  const Array<Index> block_columns(count, backend());
  backend()->run(block_rows, ListBlocks{view(), size, krylith::view(block_offsets), block_columns});
  return trusted(block_rows, block_cols, block_offsets, block_columns);
}

int Pattern::best_block_size(int largest, int value_bytes, int index_bytes) const {
  const Array<SampleBlockFill::Sum> fills(largest - 1, backend());
  constexpr Count samples = 128;
  backend()->run(samples, SampleBlockFill{view(), largest - 1, samples, fills.data()});
  int best = 1, size = 1;
  double fewest = value_bytes + index_bytes;
  for (const auto& sample : fills.to_vector()) {
    ++size;
    const double bytes =
        static_cast<double>(sample[1]) * (size * size * value_bytes + index_bytes) / sample[0];
    if (bytes < fewest) best = size, fewest = bytes;
  }
  return best;
}

std::optional<std::vector<FoundDiagonal>> Pattern::diagonals(Count most) const {
  if (longest_row > most) return {};
  const Array<Index> marks = zeros<Index>(lower_bandwidth + upper_bandwidth + 1, backend());
  const Array<FoundDiagonal> found(std::min(most, marks.size()), backend());
  Index count = 0;
  // A sample of rows is enough to turn most irregular matrices away.
  for (const Count samples : {std::min<Count>(sample_size, rows), Count{rows}}) {
    const Array<Index> counter = zeros<Index>(1, backend());
    backend()->run(samples, MarkDiagonals{view(), samples, lower_bandwidth, marks});
    backend()->run(marks.size(), CollectDiagonals{marks, lower_bandwidth, found.size(), found, counter});
    if (count = counter.get(0); count > most) return {};
  }
  std::vector<FoundDiagonal> result = found.slice(0, count).to_vector();
  std::sort(result.begin(), result.end(), [](auto a, auto b) { return a.offset < b.offset; });
  return result;
}

double Pattern::fill_limit(Format format, const ConvertOptions& options) const {
  return std::max(format == Format::dense ? 0x1p28 : 0x1p16,
                  options.max_fill * static_cast<double>(entries() + rows));
}

void Pattern::check_fill(Format format, const ConvertOptions& options, double stored,
                         std::string_view cause) const {
  if (stored <= fill_limit(format, options)) return;
  fail<ConversionRefused>(
      "as {}, this matrix of {} entries would store at least {:.0f} values, because {}; use csr or hyb, or "
      "raise max_fill",
      to_string(format), entries(), stored, cause);
}

Segments::Segments(const Pattern& pattern, Count row_cost) {
  const BackendPtr& backend = pattern.backend();
  const Count count = divide_up(pattern.entries() + pattern.rows * row_cost, SegmentedRows::segment_work);
  segments_ = Array<Segment>(count + 1, backend);
  // Splitting a row costs a launch, which pays only if one team would finish that row after all the others.
  if (pattern.longest_row > std::max<Count>(8192, pattern.entries() / 512)) pieces_ = {count, backend};
  view_ = {pattern.view().offsets, segments_.data(), count, row_cost, pieces_.data()};
  backend->run(count + 1, FindSegments{view_, pattern.rows, segments_});
}

}  // namespace krylith
