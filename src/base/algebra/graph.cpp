#include "krylith/base/algebra/graph.hpp"

#include "krylith/base/storage/blocks.hpp"
#include "krylith/kernels/algebra/unions.hpp"

namespace krylith {

Pattern symmetrized(const Pattern& a) {
  const BackendPtr& backend = a.backend();
  const auto unmirrored = reduce(backend, a.rows, kernels::CountUnmirrored{a.view()});
  if (unmirrored[0] == 0 && unmirrored[1] == 0) return a;
  const TransposedPattern transpose(a);
  const Array<Index> lengths(a.rows, backend);
  backend->run(a.rows, kernels::CountUnion{a.view(), transpose.view(), lengths});
  const auto [offsets, entries] = scan(lengths, 2 * a.entries());
  const Array<Index> columns(entries, backend);
  backend->run(a.rows, kernels::ListUnion{a.view(), transpose.view(), view(offsets), columns});
  return Pattern::trusted(a.rows, a.cols, offsets, columns);
}

}  // namespace krylith
