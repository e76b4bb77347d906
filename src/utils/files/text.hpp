// Text as blocks of whole lines, and lines as fields. Nothing here depends on the locale.
#pragma once

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <memory>
#include <string>
#include <string_view>

#include "krylith/utils/error.hpp"
#include "krylith/utils/files/input.hpp"

namespace krylith::files {

inline constexpr Count max_line_bytes = 1 << 20;

/// What is wrong with a line. Whoever counts the lines turns it into a FileError.
struct BadLine : Error {
  using Error::Error;
};

/// Cuts the input into blocks of about 1 MiB, each of which ends with a line end.
class Blocks {
 public:
  using Buffer = std::unique_ptr<char[]>;

  explicit Blocks(Input& input);

  /// The next block, held in `buffer`; empty after the last.
  std::string_view next(Buffer& buffer);

  /// Makes the unread end of the latest block the start of the next.
  void put_back(std::string_view text) { pending_.insert(0, text); }

  bool exhausted() const { return input_ended_ && pending_.empty(); }
  Count most_bytes_left() const { return input_.most_bytes_left() + std::ssize(pending_); }

 private:
  Input& input_;
  std::string pending_;
  bool input_ended_ = false;
};

/// Walks over the lines of a block and the fields of each. The block's last line end stops every scan.
class Fields {
 public:
  explicit Fields(std::string_view block = {}) : at_(block.data()), end_(at_ + block.size()) {}

  bool empty() const { return at_ == end_; }
  std::string_view rest() const { return {at_, end_}; }

  /// Describes the fields of a line, for the message about one that has too few or too many.
  void expect(std::string_view description) { expected_ = description; }

  /// False if only blanks or a comment remain on the line.
  bool has_field() {
    while (is_blank(*at_)) ++at_;
    return !is_line_end(*at_) && *at_ != '%';
  }

  /// The next field, or the first word of a comment; empty at the end of the line.
  std::string_view word();

  Count integer() {
    Count value = 0;
    const auto parsed = std::from_chars(number_start(), end_, value);
    if (parsed.ec != std::errc() || !ends_field(*parsed.ptr)) refuse_integer(parsed.ec);
    at_ = parsed.ptr;
    return value;
  }

  double real() {
    double value = 0;
    const char* start = number_start();
    const auto parsed = fast_float::from_chars(start, end_, value);
    if (parsed.ec != std::errc() || !ends_field(*parsed.ptr) || std::isinf(value)) return unusual_real(start);
    at_ = parsed.ptr;
    return value;
  }

  void skip_line() {
    while (!is_line_end(*at_)) ++at_;
    if (*at_++ == '\r' && at_ != end_ && *at_ == '\n') ++at_;
  }

  /// Moves to the next line, provided that this one has no field left.
  void end_line() {
    if (has_field()) refuse_extra_field();
    skip_line();
  }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  static bool ends_field(char c) { return is_blank(c) || is_line_end(c); }

  // from_chars takes no plus sign.
  const char* number_start() {
    if (!has_field()) refuse_missing_field();
    return at_ + (at_[0] == '+' && at_[1] != '-');
  }

  double unusual_real(const char* start);
  [[noreturn]] void refuse_integer(std::errc error);
  [[noreturn]] void refuse_number(std::string_view field, std::string_view wanted) const;
  [[noreturn]] void refuse_missing_field() const;
  [[noreturn]] void refuse_extra_field();

  const char* at_;
  const char* end_;
  std::string_view expected_;
};

/// A field as a message shows it: in quotes, shortened, and with unprintable bytes escaped.
std::string quote(std::string_view field);

}  // namespace krylith::files
