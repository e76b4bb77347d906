#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "krylith/base/dense/arrays.hpp"

namespace krylith {
namespace {

/// With the fewest digits that read back as the same value.
template <class T>
std::string text_of(T value) {
  if constexpr (is_complex<T>) {
    return fmt::format("({},{})", value.real(), value.imag());
  } else {
    return fmt::format("{}", value);
  }
}

template <class T>
void print_rows(std::ostream& out, const Dense<T>& a) {
  const std::vector<T> values = packed(a, Order::row_major).values.to_vector();
  std::vector<std::size_t> widths(values.empty() ? 0 : a.cols);
  for (std::size_t k = 0; k < values.size(); ++k)
    widths[k % a.cols] = std::max(widths[k % a.cols], text_of(values[k]).size());
  for (std::size_t k = 0; k < values.size(); ++k)
    out << fmt::format("{}  {:>{}}", k % a.cols == 0 ? "\n" : "", text_of(values[k]), widths[k % a.cols]);
}

template <class T>
void print_entries(std::ostream& out, const Csr<T>& a) {
  const std::vector<Count> offsets = a.row_offsets.to_vector();
  const std::vector<Index> columns = a.columns.to_vector();
  const std::vector<T> values = a.values.to_vector();
  for (Index i = 0; i < a.rows; ++i) {
    for (Count k = offsets[i]; k < offsets[i + 1]; ++k)
      out << fmt::format("\n  ({}, {})  {}", i, columns[k], text_of(values[k]));
  }
}

}  // namespace

template <class T>
std::ostream& operator<<(std::ostream& out, const LocalMatrix<T>& a) {
  out << fmt::format("{} x {} {} matrix", a.rows(), a.cols(), to_string(a.format()));
  if (a.format() == Format::dense) {
    print_rows(out, a.template arrays<Dense>());
  } else {
    print_entries(out, a.to_csr());
  }
  return out;
}

#define INSTANTIATE(T) template std::ostream& operator<<(std::ostream&, const LocalMatrix<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
