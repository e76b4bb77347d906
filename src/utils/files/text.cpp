#include "krylith/utils/files/text.hpp"

#include "krylith/utils/fail.hpp"
#include "krylith/utils/files/allocate.hpp"

namespace krylith::files {

Blocks::Blocks(Input& input) : input_(input) {
  char byte_order_mark[3];
  if (input.head().starts_with("\xEF\xBB\xBF")) input.read(byte_order_mark, 3);
}

std::string_view Blocks::next(Buffer& buffer) {
  if (exhausted()) return {};
  constexpr Count capacity = max_line_bytes + 2;
  if (!buffer) buffer = allocate<char>(capacity, input_.name());
  Count size = pending_.copy(buffer.get(), capacity);
  pending_.clear();
  size += input_.read(buffer.get() + size, capacity - size);
  input_ended_ = size < capacity;
  if (input_ended_) {
    if (size > 0 && buffer[size - 1] != '\n') buffer[size++] = '\n';
    return {buffer.get(), buffer.get() + size};
  }

  // A CR in the last place may be half of a CR LF.
  const std::string_view text(buffer.get(), size);
  const auto last = text.find_last_of("\r\n", size - (text.back() == '\r' ? 2 : 1));
  if (last == text.npos) fail<BadLine>("the line is longer than the limit of {} bytes", max_line_bytes);
  pending_ = text.substr(last + 1);
  return text.substr(0, last + 1);
}

std::string_view Fields::word() {
  while (is_blank(*at_)) ++at_;
  const char* start = at_;
  while (!ends_field(*at_)) ++at_;
  return {start, at_};
}

// Fortran's D exponents, the ends of double's range, and mistakes.
double Fields::unusual_real(const char* start) {
  const std::string_view field = word();
  std::string text(start, at_);
  const auto exponent = text.find_first_of("dD");
  if (exponent != text.npos) text[exponent] = 'e';

  double value = 0;
  const char* end = text.data() + text.size();
  const auto parsed = fast_float::from_chars(text.data(), end, value);
  if (parsed.ec == std::errc::invalid_argument || parsed.ptr != end) refuse_number(field, "a number");
  if (std::isinf(value) && text.find_first_of("iI") == text.npos)
    fail<BadLine>("{} overflows double precision; scale the values", quote(field));
  return value;
}

void Fields::refuse_integer(std::errc error) {
  if (error == std::errc::result_out_of_range) fail<BadLine>("{} is too large", quote(word()));
  refuse_number(word(), "an integer");
}

void Fields::refuse_number(std::string_view field, std::string_view wanted) const {
  if (field.find(',') != field.npos)
    fail<BadLine>("{} has a comma; use a decimal point, and separate fields by spaces", quote(field));
  fail<BadLine>("{} is not {}; expected {}", quote(field), wanted, expected_);
}

void Fields::refuse_missing_field() const { fail<BadLine>("missing field; expected {}", expected_); }

void Fields::refuse_extra_field() { fail<BadLine>("extra field {}; expected {}", quote(word()), expected_); }

std::string quote(std::string_view field) {
  constexpr std::size_t longest = 40;
  std::string shown = "'";
  for (const unsigned char c : field.substr(0, longest))
    shown += c >= ' ' && c <= '~' ? std::string(1, c) : fmt::format("\\x{:02x}", c);
  return shown + (field.size() > longest ? "...'" : "'");
}

}  // namespace krylith::files
