#include "krylith/solvers/preconditioners/pivoted_ilut.hpp"

#include "krylith/kernels/preconditioner.hpp"
#include "krylith/solvers/direct/arrangement.hpp"
#include "krylith/solvers/preconditioners/incomplete_factors.hpp"
#include "krylith/solvers/preconditioners/triangular_factors.hpp"

namespace krylith {

template <class T>
Prepared<T> set_up_pivoted_ilut(const LocalMatrix<T>& a, const IlutOptions& options) {
  Arrangement<Wide<T>> arranged = [&] {
    const HostMatrix<Wide<T>> host = fetch(a);
    return Arrangement<Wide<T>>(host, match(host, a.is_hermitian()), options.reorder);
  }();
  auto factors = factor_incompletely(arranged.matrix, options);
  arranged.matrix = {};

  // The scales go into the factors, and the permutations into where the solves read and write.
  const Index n = a.rows();
  std::vector<Count> offsets = {0};
  std::vector<Index> columns, targets(n);
  std::vector<T> values, inverses(n);
  for (Index k = 0; k < n; ++k) {
    const auto unscaled = [&](Index l, Wide<T> value) {
      return value / (arranged.row_scales[k] * arranged.column_scales[factors.columns[l]]);
    };
    for (const auto& [l, value] : factors.lower.row(k))
      columns.push_back(l), values.emplace_back(unscaled(l, value * factors.diagonal[l]));
    for (const auto& [l, value] : factors.upper.row(k))
      columns.push_back(l), values.emplace_back(unscaled(l, value));
    offsets.push_back(std::ssize(columns));
    inverses[k] = static_cast<T>(1.0 / unscaled(k, factors.diagonal[k]));
    targets[k] = arranged.columns[factors.columns[k]];
  }
  factors = {};

  const BackendPtr backend = a.backend();
  const auto place = [&]<class V>(std::vector<V>& items) { return Array<V>(std::move(items)).on(backend); };
  const ByLevels<T> ordered(LocalMatrix<T>(Csr<T>{n, n, place(offsets), place(columns), place(values)}),
                            RowOrder::given);
  const Array<T> by_row = place(inverses), by_level(n, backend);
  backend->run(n, kernels::GatherProduct<T>{ordered.order, by_row, {.y = by_level}});
  return substitute_exactly(ordered, by_level, {.rows = place(arranged.rows), .columns = place(targets)});
}

#define INSTANTIATE(T) template Prepared<T> set_up_pivoted_ilut(const LocalMatrix<T>&, const IlutOptions&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
