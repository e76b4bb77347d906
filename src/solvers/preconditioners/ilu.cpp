#include "krylith/solvers/preconditioners/ilu.hpp"

#include <numeric>

#include "krylith/kernels/product.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/direct/arrangement.hpp"
#include "krylith/solvers/preconditioners/incomplete_factors.hpp"
#include "krylith/solvers/preconditioners/triangular_solve.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {
namespace {

template <class T>
Arrangement<Wide<T>> arrange(const LocalMatrix<T>& a, const IlutOptions* options) {
  const HostMatrix<Wide<T>> host = fetch(a);
  const bool permutes = options != nullptr || a.analysis().zero_diagonals > 0;
  return {host, permutes ? match(host, a.is_hermitian()) : equilibrate(host, a.is_hermitian()),
          options != nullptr && options->reorder};
}

template <class T>
Prepared<T> set_up(const LocalMatrix<T>& a, const IlutOptions* options) {
  Arrangement<Wide<T>> arranged = arrange(a, options);
  auto [lower, upper, inverses, columns] = factor_incompletely(arranged.matrix, options);
  arranged.matrix = {};

  // The scales go into the factors, and the permutations into where the solves read and write.
  const std::vector<double>&rows = arranged.row_scales, &cols = arranged.column_scales;
  std::vector<Index> identity(a.rows()), targets(a.rows());
  std::iota(identity.begin(), identity.end(), 0);
  for (Index k = 0; k < a.rows(); ++k) {
    for (Count e = lower.offsets[k]; e < lower.offsets[k + 1]; ++e)
      lower.entries[e].value *= rows[lower.entries[e].column] / rows[k];
    for (Count e = upper.offsets[k]; e < upper.offsets[k + 1]; ++e)
      upper.entries[e].value /= rows[k] * cols[columns[upper.entries[e].column]];
    inverses[k] = rows[k] * cols[columns[k]] / inverses[k];
    targets[k] = arranged.columns[columns[k]];
  }

  const BackendPtr backend = a.backend();
  struct Factors {
    TriangularSolve<T> lower, upper;
    Array<T> half, whole;
  };
  const auto factors = std::make_shared<Factors>(Factors{{lower, true, arranged.rows, identity, {}, backend},
                                                         {upper, false, identity, targets, inverses, backend},
                                                         {a.rows(), backend},
                                                         {a.rows(), backend}});
  return {
      .recordable = true, .iterations = 50, .faster = [factors](const T* x, const kernels::Epilogue<T>& out) {
        const auto& [l, u, half, whole] = *factors;
        l.apply(x, half.data());
        u.apply(half.data(), whole.data());
        whole.backend()->run(whole.size(), kernels::DiagonalProduct<T>{{}, whole, out});
      }};
}

}  // namespace

template <class T>
Ilu<T>::Ilu(const LocalMatrix<T>& a)
    : MatrixPreconditioner<T>("ilu", a, [](const auto& matrix) { return set_up(matrix, nullptr); }) {}

template <class T>
Ilut<T>::Ilut(const LocalMatrix<T>& a, const IlutOptions& options)
    : MatrixPreconditioner<T>("ilut", a, [options](const auto& matrix) { return set_up(matrix, &options); }) {
  check_ranges(options);
}

#define INSTANTIATE(T)    \
  template struct Ilu<T>; \
  template struct Ilut<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
