// A square sparse matrix in host memory and double precision, for the steps that are sequential by nature.
#pragma once

#include <span>
#include <vector>

#include "krylith/base/local_matrix.hpp"

namespace krylith {

/// The double precision form of T.
template <class T>
using Wide = std::conditional_t<is_complex<T>, std::complex<double>, double>;

template <class V>
struct HostMatrix {
  struct Entry {
    Index column;
    V value;
  };
  std::vector<Count> offsets = {0};
  std::vector<Entry> entries;

  [[nodiscard]] Index rows() const { return static_cast<Index>(offsets.size() - 1); }
  [[nodiscard]] std::span<const Entry> row(Index i) const {
    return {entries.begin() + offsets[i], entries.begin() + offsets[i + 1]};
  }
  /// Makes a row of the entries that were added since the last.
  void end_row() { offsets.push_back(std::ssize(entries)); }
};

template <class T>
HostMatrix<Wide<T>> fetch(const LocalMatrix<T>& a) {
  const Csr<T> csr = a.to_csr();
  const Array<Index> columns = csr.columns.on(host_backend());
  const Array<T> values = csr.values.on(host_backend());
  HostMatrix<Wide<T>> matrix{csr.row_offsets.to_vector()};
  matrix.entries.reserve(values.size());
  for (const T* value = values.data(); const Index column : std::span(columns.data(), columns.size()))
    matrix.entries.push_back({column, *value++});
  return matrix;
}

}  // namespace krylith
