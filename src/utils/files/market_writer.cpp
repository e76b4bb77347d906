// Matrix Market text, formatted in blocks on all threads and written in order.
#include <fmt/compile.h>
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "krylith/utils/files/formats.hpp"
#include "krylith/utils/files/parallel_for.hpp"

namespace krylith::files {
namespace {

constexpr Count block_entries = 1 << 14;
constexpr Count longest_line = 2 * 11 + 2 * 25;  // Two indices and two doubles, with separators.

// fmt prints the shortest digits that read back as the same double.
void format_entries(const View& matrix, Count first, Count last, std::string& text) {
  text.resize((last - first) * longest_line);
  char* out = text.data();
  const auto offsets = matrix.row_offsets;
  Count row = std::upper_bound(offsets.begin(), offsets.end(), first) - offsets.begin();  // From 1.
  for (Count k = first; k < last; ++k) {
    if (!offsets.empty()) {
      while (offsets[row] <= k) ++row;
      out = fmt::format_to(out, FMT_COMPILE("{} {} "), row, matrix.column_indices[k] + 1);
    }
    out = matrix.complex
              ? fmt::format_to(out, FMT_COMPILE("{} {}\n"), matrix.values[2 * k], matrix.values[2 * k + 1])
              : fmt::format_to(out, FMT_COMPILE("{}\n"), matrix.values[k]);
  }
  text.resize(out - text.data());
}

}  // namespace

void write_market(const View& matrix, int threads, Output& output) {
  const bool array = matrix.row_offsets.empty();
  const Count entries = std::ssize(matrix.values) / (matrix.complex ? 2 : 1);
  output.write(fmt::format("%%MatrixMarket matrix {} {} general\n{} {}{}\n", array ? "array" : "coordinate",
                           matrix.complex ? "complex" : "real", matrix.rows, matrix.cols,
                           array ? "" : fmt::format(" {}", entries)));

  std::vector<std::string> texts(4 * threads);
  for (Count start = 0; start < entries; start += std::ssize(texts) * block_entries) {
    const Count blocks = std::min(std::ssize(texts), (entries - start + block_entries - 1) / block_entries);
    parallel_for(blocks, threads, [&](int block) {
      const Count first = start + block * block_entries;
      format_entries(matrix, first, std::min(first + block_entries, entries), texts[block]);
    });
    for (Count block = 0; block < blocks; ++block) output.write(texts[block]);
  }
}

}  // namespace krylith::files
