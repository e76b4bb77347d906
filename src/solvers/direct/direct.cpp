#include "krylith/solvers/direct/direct.hpp"

#include "krylith/kernels/product.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/direct/arrangement.hpp"
#include "krylith/solvers/direct/superlu.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {
namespace {

template <class V>
void require_room(const Arrangement<V>& arranged, const DirectOptions& options) {
  // Pivoting adds fill, and SuperLU copies its arrays as they grow.
  const double bytes = 2 * arranged.factor_entries * (sizeof(V) + sizeof(int));
  const double most = options.max_bytes > 0 ? options.max_bytes : host_backend()->info().memory_bytes / 2.0;
  if (bytes > most)
    fail<OutOfMemory>("the direct solver's factors would take about {:.3g} bytes, of {:.3g} allowed", bytes,
                      most);
  // It counts in 32 bits, and starts with room for 30 times the matrix.
  if (std::max(2 * arranged.factor_entries, 30.0 * arranged.matrix.entries.size()) > max_index)
    fail<OutOfMemory>("the direct solver cannot count the {:.3g} entries of the factors",
                      arranged.factor_entries);
}

template <class T>
Prepared<T> set_up(const LocalMatrix<T>& a, const DirectOptions& options) {
  using V = Wide<T>;
  const auto arranged = [&] {
    const HostMatrix<V> host = fetch(a);
    return std::make_shared<Arrangement<V>>(host, match(host, a.is_hermitian()), true);
  }();
  require_room(*arranged, options);
  const auto factors = std::make_shared<SuperLu<V>>(arranged->matrix);
  arranged->matrix = {};

  const Array<T> product(a.rows(), a.backend());
  return {.iterations = 3, .faster = [=](const T* x, const kernels::Epilogue<T>& out) {
            Backend& backend = *product.backend();
            const auto n = static_cast<Index>(product.size());
            std::vector<T> given(n);
            std::vector<V> work(n);
            copy_bytes(given.data(), *host_backend(), x, backend, product.bytes());
            for (Index k = 0; k < n; ++k) work[k] = V(given[arranged->rows[k]]) * arranged->row_scales[k];
            factors->solve(work.data());
            for (Index k = 0; k < n; ++k)
              given[arranged->columns[k]] = static_cast<T>(work[k] * arranged->column_scales[k]);
            copy_bytes(product.data(), backend, given.data(), *host_backend(), product.bytes());
            backend.run(n, kernels::DiagonalProduct<T>{{}, product, out});
          }};
}

}  // namespace

template <class T>
Direct<T>::Direct(const LocalMatrix<T>& a, const DirectOptions& options)
    : MatrixPreconditioner<T>("direct", a,
                              [options](const auto& matrix) { return set_up(matrix, options); }) {
  check_ranges(options);
}

#define INSTANTIATE(T) template struct Direct<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
