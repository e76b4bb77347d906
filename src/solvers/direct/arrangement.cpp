#include "krylith/solvers/direct/arrangement.hpp"

#include <amd.h>

#include <numeric>

#include "krylith/utils/fail.hpp"

namespace krylith {
namespace {

std::vector<Index> inverse_of(const std::vector<Index>& permutation) {
  std::vector<Index> inverse(permutation.size());
  for (Index k = 0; const Index i : permutation) inverse[i] = k++;
  return inverse;
}

}  // namespace

template <class V>
Arrangement<V>::Arrangement(const HostMatrix<V>& a, const Matching& matching, bool reorder) : rows(a.rows()) {
  std::iota(rows.begin(), rows.end(), 0);
  if (reorder && !a.entries.empty()) {
    const std::vector<Index> row_of = inverse_of(matching.columns);
    std::vector<long> offsets(a.offsets.begin(), a.offsets.end()), neighbours, order(a.rows());
    neighbours.reserve(a.entries.size());
    for (const auto& entry : a.entries) neighbours.push_back(row_of[entry.column]);
    double info[AMD_INFO];
    if (amd_l_order(a.rows(), offsets.data(), neighbours.data(), order.data(), nullptr, info) < AMD_OK)
      fail<OutOfMemory>("the host has no memory to order a matrix of {} entries", a.entries.size());
    rows.assign(order.begin(), order.end());
    factor_entries = 2 * info[AMD_LNZ] + a.rows();
  }
  for (const Index i : rows) {
    columns.push_back(matching.columns[i]);
    row_scales.push_back(matching.row_scales[i]),
        column_scales.push_back(matching.column_scales[columns.back()]);
  }

  const std::vector<Index> place_of = inverse_of(columns);
  matrix.entries.reserve(a.entries.size());
  for (Index k = 0; k < a.rows(); ++k, matrix.end_row()) {
    bool has_diagonal = false;
    for (const auto& [j, value] : a.row(rows[k])) {
      matrix.entries.push_back({place_of[j], value * row_scales[k] * column_scales[place_of[j]]});
      has_diagonal |= place_of[j] == k;
    }
    if (!has_diagonal) matrix.entries.push_back({k, V{}});
  }
}

template struct Arrangement<double>;
template struct Arrangement<std::complex<double>>;

}  // namespace krylith
