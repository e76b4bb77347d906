// Boisvert, Pozo and Remington, The Matrix Market Exchange Formats: Initial Design, NISTIR 5935.
#include "krylith/utils/files/market_header.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <initializer_list>

#include "krylith/utils/fail.hpp"
#include "krylith/utils/files/allocate.hpp"

namespace krylith::files {
namespace {

std::string lower_case(std::string_view word) {
  std::string lower(word);
  for (char& c : lower)
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  return lower;
}

std::string keyword(Fields& fields, std::string_view role, std::initializer_list<std::string_view> choices) {
  const std::string_view word = fields.word();
  std::string lower = lower_case(word);
  if (std::find(choices.begin(), choices.end(), lower) == choices.end())
    fail<BadLine>("the banner's {} is {}; use one of {}", role, word.empty() ? "missing" : quote(word),
                  fmt::join(choices, ", "));
  return lower;
}

Count size(Fields& fields, std::string_view role, Count limit) {
  const Count value = fields.integer();
  if (value < 0 || value > limit)
    fail<BadLine>("the number of {} is {}; it must be 0 to {}", role, value, limit);
  return value;
}

class HeaderReader {
 public:
  explicit HeaderReader(Blocks& blocks) : blocks_(blocks) {}

  Count line() const { return header_.lines + 1; }

  MarketHeader read() {
    if (find_banner()) {
      read_banner();
      while (more_text() && !fields_.has_field()) skip_line();
      if (fields_.empty()) fail<BadLine>("the file ends before the size line");
      read_sizes();
    }
    blocks_.put_back(fields_.rest());
    return header_;
  }

 private:
  bool more_text() {
    if (fields_.empty()) fields_ = Fields(blocks_.next(buffer_));
    return !fields_.empty();
  }

  void skip_line() {
    fields_.skip_line();
    ++header_.lines;
  }

  bool find_banner() {
    for (; more_text() && !fields_.has_field(); skip_line()) {
      const std::string_view word = fields_.word();
      const std::string lower = lower_case(word);
      if (lower == "%%matrixmarket" || lower == "%matrixmarket") return true;
      // Skipping a misspelt banner as a comment would turn a vector's size into its first value.
      if (!word.empty())
        fail<BadLine>("expected a banner such as '%%MatrixMarket matrix coordinate real general', found {}",
                      quote(word));
    }
    if (fields_.empty()) fail<BadLine>("the file is empty");
    return false;
  }

  void read_banner() {
    vector_ = keyword(fields_, "object", {"matrix", "vector"}) == "vector";
    const bool array = keyword(fields_, "format", {"coordinate", "array"}) == "array";
    const std::string field =
        keyword(fields_, "field", {"real", "double", "integer", "unsigned-integer", "complex", "pattern"});
    const std::string symmetry =
        keyword(fields_, "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"});
    if (array && field == "pattern") fail<BadLine>("an array cannot be a pattern; use the coordinate format");

    header_.plain = false;
    header_.indices = array ? 0 : vector_ ? 1 : 2;
    header_.parts = field == "pattern" ? 0 : field == "complex" ? 2 : 1;
    if (symmetry == "symmetric") header_.symmetry = Symmetry::symmetric;
    if (symmetry == "skew-symmetric") header_.symmetry = Symmetry::skew;
    if (symmetry == "hermitian") header_.symmetry = Symmetry::hermitian;

    constexpr std::string_view indices[] = {"", " index", " row column"};
    constexpr std::string_view parts[] = {"", " value", " real imaginary"};
    const std::string names = fmt::format("{}{}", indices[header_.indices], parts[header_.parts]);
    header_.entry_fields =
        fmt::format("'{}', as the banner says {} {}", names.substr(1), array ? "array" : "coordinate", field);
    fields_.expect("the banner to end after the symmetry");
    fields_.end_line();
    ++header_.lines;
  }

  void read_sizes() {
    const bool array = header_.indices == 0;
    const std::string expected =
        fmt::format("the size line '{}{}'", vector_ ? "length" : "rows columns", array ? "" : " entries");
    fields_.expect(expected);
    const Count n = header_.rows = size(fields_, "rows", max_index);
    if (!vector_) header_.cols = size(fields_, "columns", max_index);
    if (header_.symmetry != Symmetry::general && n != header_.cols)
      fail<BadLine>("a matrix with a symmetry must be square, not {} by {}", n, header_.cols);

    if (!array)
      header_.entries = size(fields_, "entries", max_entries);
    else if (n * header_.cols > max_entries)
      fail<BadLine>("a {} by {} array exceeds the limit of {} entries", n, header_.cols, max_entries);
    else if (header_.symmetry == Symmetry::general)
      header_.entries = n * header_.cols;
    else
      header_.entries = n * (header_.symmetry == Symmetry::skew ? n - 1 : n + 1) / 2;
    fields_.end_line();
    ++header_.lines;
  }

  Blocks& blocks_;
  Blocks::Buffer buffer_;
  Fields fields_;
  MarketHeader header_;
  bool vector_ = false;
};

}  // namespace

MarketHeader read_market_header(const Input& input, Blocks& blocks) {
  HeaderReader reader(blocks);
  try {
    const std::string_view start = input.head().substr(0, 2);
    if (start == "\xFF\xFE" || start == "\xFE\xFF" || std::count(start.begin(), start.end(), '\0') == 1)
      fail<BadLine>("the file looks like UTF-16 text; save it as UTF-8 or ASCII");
    if (input.head().substr(0, 512).find('\0') != std::string_view::npos)
      fail<BadLine>("the file is neither text nor a PETSc matrix or vector; if it is an archive, unpack it");
    return reader.read();
  } catch (const BadLine& bad) {
    fail<FileError>("{}:{}: {}", input.name(), reader.line(), bad.what());
  }
}

}  // namespace krylith::files
