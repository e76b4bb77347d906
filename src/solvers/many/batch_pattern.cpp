#include "krylith/solvers/many/batch_pattern.hpp"

#include <algorithm>
#include <numeric>

#include "krylith/base/storage/pattern.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {
namespace {

using Indices = std::vector<Index>;

/// The updates of a full matrix of 370 rows.
constexpr Count most_updates = 1 << 24;
constexpr Index most_rows_to_fill = 4096;

/// An entry of the factors, with its place in the matrix or -1.
struct Entry {
  Index column, row, source;
};

/// The pivots of a complete elimination, each the one that makes the fewest updates (Markowitz's rule), and
/// the entries that it fills in. False if there would be more than `most_entries`.
bool eliminate(std::vector<Entry>& entries, Indices& order, Count most_entries) {
  const Count n = std::ssize(order);
  if (n > most_rows_to_fill) return false;
  std::vector<bool> present(n * n);
  std::vector<Indices> in_row(n), in_column(n);  // Of the rows and columns that are left
  const auto insert = [&](Index i, Index j) {
    present[i * n + j] = true;
    if (i != j) in_row[i].push_back(j), in_column[j].push_back(i);
  };
  for (const Entry& entry : entries) insert(entry.row, entry.column);
  // A pivot that is missing waits, in the hope that it will be filled in.
  const auto cost = [&](Index k) {
    return std::ssize(in_row[k]) * std::ssize(in_column[k]) + (present[k * n + k] ? 0 : n * n);
  };
  Count updates = 0;
  for (auto next = order.begin(); next != order.end(); ++next) {
    std::iter_swap(next, std::ranges::min_element(next, order.end(), {}, cost));
    const Index k = *next;
    updates += std::ssize(in_row[k]) * std::ssize(in_column[k]);
    for (const Index j : in_row[k]) std::erase(in_column[j], k);
    for (const Index i : in_column[k]) {
      std::erase(in_row[i], k);
      for (const Index j : in_row[k]) {
        if (!present[i * n + j]) insert(i, j), entries.push_back({j, i, -1});
      }
    }
    if (std::ssize(entries) > most_entries || updates > most_updates) return false;
  }
  return true;
}

/// The arrays of kernels::FactorPattern.
struct Factors {
  Indices order, starts = {0}, pivots, rows, sources, update_starts = {0}, updates;

  /// False if the pattern is too large and full for this kind.
  bool make(Preconditioner kind, Index n, std::vector<Entry> entries, Count most_entries) {
    *this = {Indices(n)};
    std::iota(order.begin(), order.end(), 0);
    if (kind == Preconditioner::direct && !eliminate(entries, order, most_entries)) return false;
    const bool is_diagonal = kind != Preconditioner::direct && kind != Preconditioner::ilu;
    if (is_diagonal) std::erase_if(entries, [](const Entry& entry) { return entry.row != entry.column; });
    store_by_columns(entries);
    if (!list_updates()) return false;
    for (Index& row : rows) row = order[row];
    return true;
  }

 private:
  /// With rows and columns numbered in the order of the pivots.
  void store_by_columns(const std::vector<Entry>& entries) {
    const Index n = std::ssize(order);
    Indices step_of(n);
    for (Index k = 0; k < n; ++k) step_of[order[k]] = k;
    std::vector<std::vector<std::pair<Index, Index>>> by_column(n);  // Rows and sources
    for (const Entry& entry : entries)
      by_column[step_of[entry.column]].emplace_back(step_of[entry.row], entry.source);
    for (Index j = 0; j < n; ++j) {
      auto& column = by_column[j];
      if (std::ranges::count(column, j, &std::pair<Index, Index>::first) == 0) column.emplace_back(j, -1);
      std::ranges::sort(column);
      for (const auto& [i, source] : column) {
        if (i == j) pivots.push_back(std::ssize(rows));
        rows.push_back(i), sources.push_back(source);
      }
      starts.push_back(std::ssize(rows));
    }
  }

  bool list_updates() {
    const Index n = std::ssize(pivots);
    std::vector<Indices> by_pivot(n);
    Indices place_in_column(n, -1);
    Count count = 0;
    for (Index j = 0; j < n; ++j) {
      for (Index p = starts[j]; p < starts[j + 1]; ++p) place_in_column[rows[p]] = p;
      for (Index upper = starts[j]; upper < pivots[j]; ++upper) {
        const Index k = rows[upper];
        for (Index lower = pivots[k] + 1; lower < starts[k + 1]; ++lower) {
          const Index target = place_in_column[rows[lower]];
          if (target < starts[j]) continue;
          if (++count > most_updates) return false;
          for (const Index place : {target, lower, upper}) by_pivot[k].push_back(place);
        }
      }
    }
    for (const Indices& own : by_pivot) {
      updates.insert(updates.end(), own.begin(), own.end());
      update_starts.push_back(std::ssize(updates) / 3);
    }
    return true;
  }
};

std::vector<Entry> entries_of(const Indices& offsets, const Indices& columns) {
  std::vector<Entry> entries;
  Indices last_row_of(offsets.size() - 1, -1);
  for (Index i = 0; i < std::ssize(last_row_of); ++i) {
    for (Index k = offsets[i]; k < offsets[i + 1]; ++k) {
      if (std::exchange(last_row_of[columns[k]], i) == i)
        fail("row {} of the batch's pattern has column {} twice", i, columns[k]);
      entries.push_back({columns[k], i, k});
    }
  }
  return entries;
}

}  // namespace

BatchPattern::BatchPattern(Index rows, const Array<Index>& row_offsets, const Array<Index>& row_columns,
                           Preconditioner asked, const BackendPtr& backend)
    : preconditioner(asked) {
  using enum Preconditioner;
  const std::string_view name = preconditioner_names.at(static_cast<int>(asked));
  if (asked != automatic && asked != none && asked != jacobi && asked != ilu && asked != direct)
    fail("a batch takes the preconditioner 'direct', 'ilu', 'jacobi' or 'none', not '{}'", name);
  const Pattern checked(rows, rows, row_offsets.on(host_backend()), row_columns.on(host_backend()));
  const Indices host_offsets = checked.offsets.narrow().to_vector(),
                host_columns = checked.columns.to_vector();
  const std::vector<Entry> entries = entries_of(host_offsets, host_columns);
  Factors made;
  if (asked == automatic) {
    for (const Preconditioner kind : {direct, ilu, jacobi}) {
      if (made.make(preconditioner = kind, rows, entries, 3 * std::ssize(entries))) break;
    }
  } else if (!made.make(asked, rows, entries, max_index)) {
    fail("the batch's pattern is too large and full for '{}'; use 'jacobi', or solve() for each system",
         name);
  }

  factors = {preconditioner == none, preconditioner == none || preconditioner == jacobi,
             static_cast<Index>(made.rows.size())};
  const std::pair<const Indices&, kernels::In<Index>&> parts[] = {
      {host_offsets, offsets},         {host_columns, columns},
      {made.order, factors.order},     {made.starts, factors.starts},
      {made.pivots, factors.pivots},   {made.rows, factors.rows},
      {made.sources, factors.sources}, {made.update_starts, factors.update_starts},
      {made.updates, factors.updates}};
  Indices all;
  for (const auto& [indices, view] : parts) all.insert(all.end(), indices.begin(), indices.end());
  memory = Array<Index>(std::move(all)).on(backend);
  const Index* next = memory.data();
  for (const auto& [indices, view] : parts) view = next, next += indices.size();
}

}  // namespace krylith
