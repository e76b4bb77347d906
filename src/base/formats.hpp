// The eight public formats, as the arrays that a caller hands over or gets back. Indices start at 0.
#pragma once

#include <array>
#include <string_view>
#include <variant>

#include "krylith/base/array.hpp"

namespace krylith {

enum class Format { dense, csr, coo, ell, hyb, dia, bcsr, mcsr };

inline constexpr std::array<std::string_view, 8> format_names = {"dense", "csr", "coo",  "ell",
                                                                 "hyb",   "dia", "bcsr", "mcsr"};

inline std::string_view to_string(Format format) { return format_names.at(static_cast<int>(format)); }

/// Row offsets, of 32 bits or of 64. The library makes wide ones only for 2^31 entries or more.
class OffsetArray {
 public:
  OffsetArray() = default;
  OffsetArray(Array<Index> offsets) : offsets_(std::move(offsets)) {}
  OffsetArray(Array<Count> offsets) : offsets_(std::move(offsets)) {}
  template <class Integer>
  OffsetArray(std::vector<Integer> offsets) : OffsetArray(Array<Integer>(std::move(offsets))) {}

  [[nodiscard]] bool is_wide() const { return offsets_.index() == 1; }
  [[nodiscard]] const Array<Index>& narrow() const { return std::get<0>(offsets_); }
  [[nodiscard]] const Array<Count>& wide() const { return std::get<1>(offsets_); }
  [[nodiscard]] Count size() const { return is_wide() ? wide().size() : narrow().size(); }
  [[nodiscard]] std::vector<Count> to_vector() const {
    if (is_wide()) return wide().to_vector();
    const std::vector<Index> offsets = narrow().to_vector();
    return {offsets.begin(), offsets.end()};
  }

  /// The offsets that `change` makes from this array.
  template <class Change>
  OffsetArray map(Change change) const {
    return is_wide() ? OffsetArray(change(wide())) : OffsetArray(change(narrow()));
  }

 private:
  std::variant<Array<Index>, Array<Count>> offsets_;
};

// Each format's map<U>(f) is the same matrix with f applied to every array, its values becoming U.

enum class Order { row_major, column_major };

/// A matrix that is stored line by line, where a line is a row or a column, as `order` says. Entry (i, j) is
/// values[i * row_stride() + j * column_stride()], which by default is values[i * cols + j].
template <class T>
struct Dense {
  Index rows = 0, cols = 0;
  Array<T> values;
  Order order = Order::row_major;
  /// From the start of one line to the next; zero for no gaps. What lies in the gaps is left alone.
  Index leading_dimension = 0;

  [[nodiscard]] bool by_rows() const { return order == Order::row_major; }
  [[nodiscard]] Index lines() const { return by_rows() ? rows : cols; }
  [[nodiscard]] Index line_length() const { return by_rows() ? cols : rows; }
  [[nodiscard]] Index line_stride() const { return leading_dimension ? leading_dimension : line_length(); }
  [[nodiscard]] Count row_stride() const { return by_rows() ? line_stride() : 1; }
  [[nodiscard]] Count column_stride() const { return by_rows() ? 1 : line_stride(); }
  [[nodiscard]] Count entries() const { return Count{rows} * cols; }
  /// The values from the first entry to the last, gaps included.
  [[nodiscard]] Count span() const {
    return entries() == 0 ? 0 : (lines() - Count{1}) * line_stride() + line_length();
  }
  [[nodiscard]] bool has_gaps() const { return span() != entries(); }

  /// The transpose, in the same memory.
  [[nodiscard]] Dense transposed() const {
    return {cols, rows, values, by_rows() ? Order::column_major : Order::row_major, leading_dimension};
  }
  /// A part, in the same memory. The range is not checked.
  [[nodiscard]] Dense block(Index first_row, Index first_col, Index height, Index width) const {
    Dense part{height, width, {}, order, line_stride()};
    const Count first = first_row * row_stride() + first_col * column_stride();
    part.values = values.slice(part.span() > 0 ? first : 0, part.span());
    return part;
  }

  template <class U>
  Dense<U> map(auto f) const {
    return {rows, cols, f(values), order, leading_dimension};
  }
};

/// Row i has the entries from row_offsets[i] up to row_offsets[i + 1], in any order. Repeats are summed.
template <class T>
struct Csr {
  Index rows = 0, cols = 0;
  OffsetArray row_offsets;
  Array<Index> columns;
  Array<T> values;

  template <class U>
  Csr<U> map(auto f) const {
    return {rows, cols, row_offsets.map(f), f(columns), f(values)};
  }
};

/// Entries in any order. Repeats are summed.
template <class T>
struct Coo {
  Index rows = 0, cols = 0;
  Array<Index> row_indices, columns;
  Array<T> values;

  template <class U>
  Coo<U> map(auto f) const {
    return {rows, cols, f(row_indices), f(columns), f(values)};
  }
};

/// Slot s of row i is at [s * rows + i]. An unused slot has column -1.
template <class T>
struct Ell {
  Index rows = 0, cols = 0, width = 0;
  Array<Index> columns;
  Array<T> values;

  template <class U>
  Ell<U> map(auto f) const {
    return {rows, cols, width, f(columns), f(values)};
  }
};

/// The sum of two matrices of one shape: the start of every row, and the rest of the long ones.
template <class T>
struct Hyb {
  Ell<T> ell;
  Coo<T> coo;

  template <class U>
  Hyb<U> map(auto f) const {
    return {ell.template map<U>(f), coo.template map<U>(f)};
  }
};

/// Entry (i, i + offsets[d]) is values[d * rows + i]. Values that lie outside the matrix are ignored.
template <class T>
struct Dia {
  Index rows = 0, cols = 0;
  Array<Index> offsets;
  Array<T> values;

  template <class U>
  Dia<U> map(auto f) const {
    return {rows, cols, f(offsets), f(values)};
  }
};

/// CSR of square blocks, each stored by rows. `rows` and `cols` count scalars, and the block size (at most
/// 32) need not divide them: values that lie outside the matrix are ignored.
template <class T>
struct Bcsr {
  Index rows = 0, cols = 0, block_size = 1;
  OffsetArray row_offsets;
  Array<Index> columns;
  Array<T> values;

  template <class U>
  Bcsr<U> map(auto f) const {
    return {rows, cols, block_size, row_offsets.map(f), f(columns), f(values)};
  }
};

/// Modified CSR: entry (i, i) is diagonal[i], and the others are CSR. The diagonal has a value for each row,
/// and those that lie outside the matrix are ignored.
template <class T>
struct Mcsr {
  Index rows = 0, cols = 0;
  Array<T> diagonal;
  OffsetArray row_offsets;
  Array<Index> columns;
  Array<T> values;

  [[nodiscard]] Csr<T> off_diagonal() const { return {rows, cols, row_offsets, columns, values}; }

  template <class U>
  Mcsr<U> map(auto f) const {
    return {rows, cols, f(diagonal), row_offsets.map(f), f(columns), f(values)};
  }
};

/// In the order of Format.
template <class T>
using MatrixArrays = std::variant<Dense<T>, Csr<T>, Coo<T>, Ell<T>, Hyb<T>, Dia<T>, Bcsr<T>, Mcsr<T>>;

struct ConvertOptions {
  int block_size = 0;  ///< Of BCSR. Zero picks the size that stores the fewest bytes.
  /// A conversion is refused if it would store more than this many values for each entry and row.
  /// Small results are always allowed: 65,536 values, or 2^28 for DENSE.
  double max_fill = 8;
};

}  // namespace krylith
