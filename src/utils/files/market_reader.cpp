// The entries of a Matrix Market file. Threads take turns to read a block and parse it on their own;
// the blocks of a round are then stored in file order, so nothing depends on the number of threads.
#include <algorithm>
#include <mutex>
#include <vector>

#include "krylith/utils/files/allocate.hpp"
#include "krylith/utils/files/formats.hpp"
#include "krylith/utils/files/market_symmetry.hpp"
#include "krylith/utils/files/parallel_for.hpp"

namespace krylith::files {
namespace {

/// Blank or comment lines before an entry. These are enough to find any entry's line.
struct Gap {
  Count entry;
  Count lines;
};

/// The entries of a block, up to its first error. Aligned so that no two threads share a cache line.
struct alignas(64) Chunk {
  Blocks::Buffer buffer;
  std::vector<Index> rows, cols;
  std::vector<double> values;
  std::vector<Gap> gaps;
  Count entries = 0;
  Count offset = 0;  // Of its first entry in the file.
  std::exception_ptr error;

  void clear() {
    rows.clear(), cols.clear(), values.clear(), gaps.clear();
    entries = 0;
  }
};

[[noreturn]] void refuse_index(Count index, std::string_view role, Index size) {
  if (index == 0) fail<BadLine>("{} index 0: Matrix Market counts from 1; add 1 to every index", role);
  fail<BadLine>("{} index {} is outside 1 to {}; check the size line", role, index, size);
}

Index parse_index(Fields& fields, std::string_view role, Index size) {
  const Count index = fields.integer();
  if (index < 1 || index > size) refuse_index(index, role, size);
  return index - 1;
}

void parse_block(std::string_view text, const MarketHeader& header, Chunk& chunk) {
  Fields fields(text);
  fields.expect(header.entry_fields);
  while (!fields.empty()) {
    if (!fields.has_field()) {
      if (chunk.gaps.empty() || chunk.gaps.back().entry != chunk.entries)
        chunk.gaps.push_back({chunk.entries, 0});
      ++chunk.gaps.back().lines;
      fields.skip_line();
      continue;
    }
    const Index row = header.indices > 0 ? parse_index(fields, "row", header.rows) : 0;
    const Index col = header.indices > 1 ? parse_index(fields, "column", header.cols) : 0;
    const double real = header.parts > 0 ? fields.real() : 1.0;
    const double imaginary = header.parts > 1 ? fields.real() : 0.0;
    fields.end_line();
    if (header.indices > 0) {
      if (header.symmetry == Symmetry::skew && row == col && (real != 0 || imaginary != 0))
        fail<BadLine>(
            "nonzero diagonal in a skew-symmetric matrix; remove it, or store the matrix as general");
      chunk.rows.push_back(row);
      chunk.cols.push_back(col);
    }
    chunk.values.push_back(real);
    if (header.parts > 1) chunk.values.push_back(imaginary);
    ++chunk.entries;
  }
}

class MarketReader {
 public:
  MarketReader(Input& input, int threads)
      : input_(input),
        threads_(threads),
        blocks_(input),
        header_(read_market_header(input, blocks_)),
        width_(header_.parts == 2 ? 2 : 1),
        mirrored_(header_.symmetry != Symmetry::general),
        coordinates_(header_.indices > 0) {}

  Contents read() {
    allocate_entries();
    try {
      // Four blocks a thread even out the load; the cap bounds the text held at once.
      std::vector<Chunk> chunks(std::min(4 * threads_, 64));
      while (!blocks_.exhausted()) store_round(parse_round(chunks));
      if (!header_.plain && result_.entries < header_.entries)
        fail<BadLine>("the file ends after {} of {} entries; it is truncated, or the size line is wrong",
                      result_.entries, header_.entries);
    } catch (const BadLine& bad) {
      input_.verify_rest();     // Corrupt gzip data shows first as a garbled line.
      refuse_both_triangles();  // That would be on an earlier line.
      fail<FileError>("{}:{}: {}", input_.name(), line_of(result_.entries), bad.what());
    }
    refuse_both_triangles();

    result_.layout = coordinates_ ? Layout::coordinates : Layout::column_major;
    result_.rows = header_.plain ? result_.entries : header_.rows;
    result_.cols = header_.cols;
    result_.complex = width_ == 2;
    if (mirrored_ && coordinates_) mirror_coordinates(header_.symmetry, result_);
    if (mirrored_ && !coordinates_) mirror_array(header_.symmetry, input_.name(), result_);
    return std::move(result_);
  }

 private:
  // A field takes two bytes or more, so a size line cannot claim more memory than the file could fill.
  void allocate_entries() {
    const Count could_hold = blocks_.most_bytes_left() / (2 * (header_.indices + header_.parts)) + 1;
    capacity_ = header_.plain ? 0 : std::min(header_.entries, could_hold);
    if (coordinates_ && mirrored_) capacity_ *= 2;
    result_.values = allocate<double>(capacity_ * width_, input_.name());
    if (!coordinates_) return;
    result_.row_indices = allocate<Index>(capacity_, input_.name());
    result_.column_indices = allocate<Index>(capacity_, input_.name());
  }

  // Only a plain column does not state its length.
  void grow_column(Count entries) {
    capacity_ = std::max(entries, 2 * capacity_);
    auto values = allocate<double>(capacity_, input_.name());
    std::copy_n(result_.values.get(), result_.entries, values.get());
    result_.values = std::move(values);
  }

  std::span<Chunk> parse_round(std::span<Chunk> chunks) {
    const Count tasks = std::min(std::ssize(chunks), blocks_.most_bytes_left() / max_line_bytes + 1);
    std::mutex turn;
    int taken = 0;
    parallel_for(tasks, threads_, [&](int) {
      std::unique_lock lock(turn);
      Chunk& chunk = chunks[taken++];
      chunk.clear();
      try {
        const std::string_view text = blocks_.next(chunk.buffer);
        lock.unlock();
        parse_block(text, header_, chunk);
      } catch (...) {
        chunk.error = std::current_exception();
      }
    });
    return chunks.first(tasks);
  }

  // Stores every entry before the first error, and then throws it.
  void store_round(std::span<Chunk> chunks) {
    Count total = result_.entries;
    int used = 0;
    std::exception_ptr error;
    while (used < std::ssize(chunks) && !error) {
      Chunk& chunk = chunks[used++];
      error = chunk.error;
      if (chunk.entries > header_.entries - total) {
        chunk.entries = header_.entries - total;
        error = std::make_exception_ptr(BadLine(
            fmt::format("more than {} entries, {}", header_.entries,
                        header_.plain ? "which is the limit" : "which the size line declares; correct it")));
      }
      for (const Gap& gap : chunk.gaps) gaps_.push_back({total + gap.entry, gap.lines});
      chunk.offset = total;
      total += chunk.entries;
    }
    if (header_.plain && total > capacity_) grow_column(total);

    parallel_for(used, threads_, [&](int task) {
      const Chunk& chunk = chunks[task];
      std::copy_n(chunk.values.data(), chunk.entries * width_, result_.values.get() + chunk.offset * width_);
      if (!coordinates_) return;
      std::copy_n(chunk.rows.data(), chunk.entries, result_.row_indices.get() + chunk.offset);
      std::copy_n(chunk.cols.data(), chunk.entries, result_.column_indices.get() + chunk.offset);
    });
    result_.entries = total;
    if (error) std::rethrow_exception(error);
  }

  Count line_of(Count entry) const {
    Count line = header_.lines + entry + 1;
    for (const Gap& gap : gaps_)
      if (gap.entry <= entry) line += gap.lines;
    return line;
  }

  void refuse_both_triangles() const {
    if (!mirrored_ || !coordinates_) return;
    if (const auto entry = find_mirrored_entry(result_))
      fail<FileError>(
          "{0}:{1}: entries ({2}, {3}) and ({3}, {2}) are both given, but the banner's symmetry implies one "
          "from "
          "the other; keep one triangle, or change the banner to general",
          input_.name(), line_of(*entry), result_.row_indices[*entry] + 1,
          result_.column_indices[*entry] + 1);
  }

  Input& input_;
  const int threads_;
  Blocks blocks_;
  const MarketHeader header_;
  const int width_;  // Doubles in a value.
  const bool mirrored_;
  const bool coordinates_;
  Contents result_;
  Count capacity_ = 0;
  std::vector<Gap> gaps_;
};

}  // namespace

Contents read_market(Input& input, int threads) { return MarketReader(input, threads).read(); }

}  // namespace krylith::files
