#include "krylith/base/algebra/graph.hpp"

#include "krylith/base/storage/blocks.hpp"
#include "krylith/kernels/algebra/colouring.hpp"
#include "krylith/kernels/algebra/unions.hpp"

namespace krylith {

using namespace kernels;

Pattern symmetrized(const Pattern& a) {
  const BackendPtr& backend = a.backend();
  if (reduce(backend, a.rows, HashAsymmetry{a.view()}) == 0) return a;
  const TransposedPattern transpose(a);
  const Array<Index> lengths(a.rows, backend);
  backend->run(a.rows, CountUnion{a.view(), transpose.view(), lengths});
  const auto [offsets, entries] = scan(lengths, 2 * a.entries());
  const Array<Index> columns(entries, backend);
  backend->run(a.rows, ListUnion{a.view(), transpose.view(), view(offsets), columns});
  return Pattern::trusted(a.rows, a.cols, offsets, columns);
}

Colouring sort_by_colour(const Array<Index>& colours, Index count) {
  const BackendPtr& backend = colours.backend();
  const Count n = colours.size(), length = std::max(backend->is_host() ? 1024 : 32, count);
  const Count chunks = divide_up(n, length);
  const Array<Index> counts = zeros<Index>(chunks * count, backend), positions(counts.size() + 1, backend);
  const Array<Index> order(n, backend), starts(count + Count{1}, backend);
  backend->run(chunks, SortByColour{colours, n, length, chunks, counts});
  backend->scan(counts.data(), counts.size(), view(positions));
  backend->run(starts.size(), TakeEvery{positions, chunks, starts});
  backend->run(chunks, SortByColour{colours, n, length, chunks, positions, order});
  return {order, starts.to_vector()};
}

Array<Index> unflagged_nodes(const Array<Index>& flags) {
  const Colouring sides = sort_by_colour(flags, 2);
  return sides.order.slice(0, sides.starts[1]);
}

}  // namespace krylith
