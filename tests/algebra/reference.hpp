// Sparse matrices as maps from positions to values, against which the matrix operations are checked.
#pragma once

#include <algorithm>
#include <map>
#include <numeric>

#include "../support/support.hpp"

namespace krylith::testing {

using EntryMap = std::map<std::pair<Index, Index>, Number>;

inline EntryMap entry_map(const Triplets& a) {
  EntryMap entries;
  for (const auto& [i, j, value] : a.entries) entries[{i, j}] += value;
  return entries;
}

/// Checks the entries of to_csr(), in order, for values of about the size 1.
template <class T>
void check_sparse(const LocalMatrix<T>& a, const Triplets& reference) {
  REQUIRE((a.rows() == reference.rows && a.cols() == reference.cols && a.backend() == tested()));
  const std::vector<Entry> actual =
      triplets_of(a.format() == Format::csr ? a.clone() : LocalMatrix(a.to_csr())).entries;
  const EntryMap expected = entry_map(reference);
  REQUIRE(actual.size() == expected.size());
  CHECK(std::ranges::equal(actual, expected, [](const Entry& entry, const auto& other) {
    return std::pair(entry.row, entry.col) == other.first &&
           std::abs(entry.value - other.second) <= 64 * epsilon<T> * (1 + std::abs(other.second));
  }));
}

inline Triplets filtered(Triplets a, const std::function<bool(const Entry&)>& keep) {
  std::erase_if(a.entries, std::not_fn(keep));
  return a;
}

inline std::vector<Index> shuffled(Index n, Random& random) {
  std::vector<Index> order(n);
  std::iota(order.begin(), order.end(), 0);
  for (Index i = 1; i < n; ++i) std::swap(order[i], order[random.below(i + 1)]);
  return order;
}

/// Entry (i, j) is a(rows[i], cols[j]).
inline Triplets picked(const Triplets& a, const std::vector<Index>& rows, const std::vector<Index>& cols) {
  std::multimap<Index, Index> new_rows;
  std::map<Index, Index> new_cols;
  Triplets part;
  for (const Index i : rows) new_rows.emplace(i, part.rows++);
  for (const Index j : cols) new_cols[j] = part.cols++;
  for (const auto& [i, j, value] : a.entries) {
    for (auto [row, end] = new_rows.equal_range(i); row != end && new_cols.contains(j); ++row)
      part.entries.push_back({row->second, new_cols[j], value});
  }
  return part;
}

}  // namespace krylith::testing
