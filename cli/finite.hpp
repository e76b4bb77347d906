// Refuses an infinity or NaN that was read from a file. Rows count from 1 here, as they do in the file.
#pragma once

#include <algorithm>
#include <cmath>

#include "krylith/base/local_matrix.hpp"
#include "krylith/utils/fail.hpp"
#include "paths.hpp"

namespace krylith::cli {

/// The size, if there is none. The array is on the host.
template <class T>
Count first_not_finite(const Array<T>& values) {
  const auto is_finite = [](T value) {
    return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
  };
  return std::find_if_not(values.data(), values.data() + values.size(), is_finite) - values.data();
}

[[noreturn]] inline void refuse_entry(const std::string& path, std::string_view what, Count row,
                                      Count column) {
  fail("{}: the {} entry in row {} and column {} is not finite", input_name(path), what, row + 1, column + 1);
}

template <class T>
void require_finite_file(const std::string& path, std::string_view what, const LocalVector<T>& vector) {
  const Count k = first_not_finite(vector.array());
  if (k < vector.size()) refuse_entry(path, what, k % vector.rows(), k / vector.rows());
}

template <class T>
void require_finite_file(const std::string& path, std::string_view what, const LocalMatrix<T>& matrix) {
  if (std::isfinite(matrix.frobenius_norm())) return;  // Saves a dense matrix the conversion.
  const Csr<T> a = matrix.to_csr();
  const Count k = first_not_finite(a.values);
  if (k == a.values.size()) return;
  const std::vector<Count> offsets = a.row_offsets.to_vector();
  refuse_entry(path, what, std::upper_bound(offsets.begin(), offsets.end(), k) - offsets.begin() - 1,
               a.columns.get(k));
}

}  // namespace krylith::cli
