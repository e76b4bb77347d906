// Turns the reference's matrices and vectors into the library's, and back.
#include <algorithm>
#include <numeric>

#include "support.hpp"

namespace krylith::testing {
namespace {

template <class T>
Numbers widened(const Array<T>& array) {
  const std::vector<T> values = array.to_vector();
  return {values.begin(), values.end()};
}

template <class T>
void append(const Dense<T>& a, Triplets& to) {
  const bool by_rows = a.order == Order::row_major;
  const Count stride = std::max(a.leading_dimension, by_rows ? a.cols : a.rows);
  const Numbers values = widened(a.values);
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.cols; ++j)
      to.entries.push_back({i, j, values.at(by_rows ? i * stride + j : j * stride + i)});
  }
}

void append_blocks(int size, const std::vector<Count>& offsets, const std::vector<Index>& columns,
                   const Numbers& values, Triplets& to) {
  for (Index i = 0; i < to.rows; ++i) {
    for (Count k = offsets.at(i / size); k < offsets.at(i / size + 1); ++k) {
      for (Index c = 0, j = columns.at(k) * size; c < size && j < to.cols; ++c, ++j) {
        to.entries.push_back({i, j, values.at((k * size + i % size) * size + c)});
      }
    }
  }
}

template <class T>
void append(const Csr<T>& a, Triplets& to) {
  append_blocks(1, a.row_offsets.to_vector(), a.columns.to_vector(), widened(a.values), to);
}

template <class T>
void append(const Mcsr<T>& a, Triplets& to) {
  const Numbers diagonal = widened(a.diagonal);
  for (Index i = 0; i < std::min(a.rows, a.cols); ++i) to.entries.push_back({i, i, diagonal.at(i)});
  append_blocks(1, a.row_offsets.to_vector(), a.columns.to_vector(), widened(a.values), to);
}

template <class T>
void append(const Bcsr<T>& a, Triplets& to) {
  append_blocks(a.block_size, a.row_offsets.to_vector(), a.columns.to_vector(), widened(a.values), to);
}

template <class T>
void append(const Coo<T>& a, Triplets& to) {
  const std::vector<Index> rows = a.row_indices.to_vector(), columns = a.columns.to_vector();
  const Numbers values = widened(a.values);
  for (std::size_t k = 0; k < values.size(); ++k)
    to.entries.push_back({rows.at(k), columns.at(k), values[k]});
}

template <class T>
void append(const Ell<T>& a, Triplets& to) {
  const std::vector<Index> columns = a.columns.to_vector();
  const Numbers values = widened(a.values);
  for (Index k = 0; k < a.width * a.rows; ++k) {
    if (columns.at(k) != -1) to.entries.push_back({k % a.rows, columns[k], values.at(k)});
  }
}

template <class T>
void append(const Hyb<T>& a, Triplets& to) {
  append(a.ell, to);
  append(a.coo, to);
}

template <class T>
void append(const Dia<T>& a, Triplets& to) {
  const std::vector<Index> offsets = a.offsets.to_vector();
  const Numbers values = widened(a.values);
  for (Index k = 0; k < std::ssize(offsets) * a.rows; ++k) {
    const Index i = k % a.rows, j = i + offsets[k / a.rows];
    if (j >= 0 && j < a.cols) to.entries.push_back({i, j, values.at(k)});
  }
}

}  // namespace

template <class T>
Csr<T> csr_of(const Triplets& a, const BackendPtr& backend) {
  std::vector<Index> offsets(a.rows + 1), columns(a.entries.size());
  std::vector<T> values(a.entries.size());
  for (const Entry& entry : a.entries) ++offsets[entry.row + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Index> next = offsets;
  for (const auto& [i, j, value] : a.entries) columns[next[i]] = j, values[next[i]++] = scalar<T>(value);
  return {a.rows, a.cols, array_of(std::move(offsets), backend), array_of(std::move(columns), backend),
          array_of(std::move(values), backend)};
}

template <class T>
Coo<T> coo_of(const Triplets& a, const BackendPtr& backend) {
  std::vector<Index> rows, columns;
  std::vector<T> values;
  for (const auto& [i, j, value] : a.entries) {
    rows.push_back(i), columns.push_back(j), values.push_back(scalar<T>(value));
  }
  return {a.rows, a.cols, array_of(std::move(rows), backend), array_of(std::move(columns), backend),
          array_of(std::move(values), backend)};
}

template <class T>
LocalMatrix<T> matrix_of(const Triplets& a, const BackendPtr& backend) {
  return LocalMatrix<T>(csr_of<T>(a, backend));
}

template <class T>
LocalMatrix<T> matrix_of(const Triplets& a, Format format, const BackendPtr& backend) {
  LocalMatrix<T> matrix = matrix_of<T>(a, backend);
  matrix.convert_to(format, {.max_fill = 1e6});
  return matrix;
}

template <class T>
LocalVector<T> vector_of(const Numbers& values, Index columns, const BackendPtr& backend) {
  std::vector<T> narrowed(values.size());
  std::ranges::transform(values, narrowed.begin(), scalar<T>);
  return LocalVector<T>(array_of(std::move(narrowed), backend), columns);
}

template <class T>
Numbers numbers_of(const LocalVector<T>& x) {
  return widened(x.array());
}

template <class T>
Triplets triplets_of(const LocalMatrix<T>& a) {
  Triplets triplets{a.rows(), a.cols()};
  std::visit([&](const auto& arrays) { append(arrays, triplets); }, a.arrays());
  return triplets;
}

#define INSTANTIATE(T)                                                           \
  template Csr<T> csr_of(const Triplets&, const BackendPtr&);                    \
  template Coo<T> coo_of(const Triplets&, const BackendPtr&);                    \
  template LocalMatrix<T> matrix_of(const Triplets&, const BackendPtr&);         \
  template LocalMatrix<T> matrix_of(const Triplets&, Format, const BackendPtr&); \
  template LocalVector<T> vector_of(const Numbers&, Index, const BackendPtr&);   \
  template Numbers numbers_of(const LocalVector<T>&);                            \
  template Triplets triplets_of(const LocalMatrix<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith::testing
