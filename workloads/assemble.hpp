// Builds a system row by row, on all cores.
#pragma once

#include <omp.h>

#include <algorithm>
#include <numeric>

#include "krylith/utils/files/parallel_for.hpp"
#include "workloads/random.hpp"
#include "workloads/workloads.hpp"

namespace krylith::workloads {

struct Entry {
  Index column;
  double value;
};

/// Stays sorted, and sums repeats in the order they come. Add to a long row in rising order of columns.
struct Row {
  std::vector<Entry> entries;

  void add(Index column, double value) {
    const auto at = std::ranges::lower_bound(entries, column, {}, &Entry::column);
    if (at != entries.end() && at->column == column) {
      at->value += value;
    } else {
      entries.insert(at, {column, value});
    }
  }
};

/// fill(node, rows) adds the entries of the node's `width` rows. The right-hand side is random.
template <class Fill>
System assemble(Index nodes, int width, Random random, const Fill& fill) {
  constexpr Index chunk_nodes = 4096;
  const Index n = nodes * width, chunks = (nodes + chunk_nodes - 1) / chunk_nodes;
  std::vector<std::vector<Entry>> entries(chunks);
  std::vector<Index> offsets(n + 1);
  std::vector<double> b(n);
  files::parallel_for(chunks, omp_get_max_threads(), [&](int chunk) {
    std::vector<Row> rows(width);
    std::vector<Entry> own;  // Growing entries[chunk] in place would share cache lines between threads.
    for (Index node = chunk * chunk_nodes; node < std::min(nodes, (chunk + 1) * chunk_nodes); ++node) {
      fill(node, rows.data());
      for (Index i = node * width; Row & row : rows) {
        b[i] = random(i, Stream::rhs);
        offsets[++i] = static_cast<Index>(row.entries.size());
        own.insert(own.end(), row.entries.begin(), row.entries.end());
        row.entries.clear();
      }
    }
    entries[chunk] = std::move(own);
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());

  const Array<Index> columns(offsets.back(), host_backend());
  const Array<double> values(offsets.back(), host_backend());
#pragma omp parallel for
  for (Index chunk = 0; chunk < chunks; ++chunk) {
    const std::vector<Entry> own = std::move(entries[chunk]);
    const Index first = offsets[chunk * chunk_nodes * width];
    std::ranges::transform(own, columns.data() + first, &Entry::column);
    std::ranges::transform(own, values.data() + first, &Entry::value);
  }
  return {LocalMatrix<double>(Csr<double>{n, n, std::move(offsets), columns, values}),
          LocalVector<double>(std::move(b)),
          {}};
}

}  // namespace krylith::workloads
