#include "krylith/base/algebra/bounds.hpp"

#include "krylith/base/operands.hpp"
#include "krylith/base/storage/blocks.hpp"
#include "krylith/base/vectors/reductions.hpp"
#include "krylith/kernels/algebra/bounds.hpp"

namespace krylith {
namespace {

template <class T>
SpectralBounds bound_rows(const CheckedCsr<T>& a, bool discs) {
  if (a.entries() == 0) return {0, 0};
  const Segments segments(a);
  const auto reach = reduce(a.backend(), a.rows, kernels::BoundRows<T>{segments.view(), a.layout(), discs});
  return {0 - reach[1].value(), reach[0].value()};
}

}  // namespace

template <class T>
SpectralBounds gershgorin_bounds(const LocalMatrix<T>& a) {
  require_square("a bound on eigenvalues", a);
  return bound_rows(a.checked_csr(), true);
}

template <class T>
double detail::sparse_infinity_norm(const LocalMatrix<T>& a) {
  return bound_rows(a.checked_csr(), false).highest;
}

template <class T>
double detail::sparse_one_norm(const LocalMatrix<T>& a) {
  if (a.backend()->is_host()) {
    LocalVector<double> sums(a.cols());
    const CheckedCsr<T> csr = a.checked_csr();
    a.backend()->run(1, kernels::SumColumnsInOrder<T>{csr.layout(), sums});
    return max_norm(sums);
  }
  // Many threads would need atomics to add down the columns, and then the sums would not repeat.
  const Blocks<T> entries(a.checked_csr());
  return bound_rows(entries.transposed(TransposedPattern(entries), false).to_csr(), false).highest;
}

template <class T>
double detail::sparse_max_norm(const LocalMatrix<T>& a) {
  return max_norm(LocalVector<T>(a.checked_csr().values));
}

#define INSTANTIATE(T)                                                 \
  template SpectralBounds gershgorin_bounds(const LocalMatrix<T>&);    \
  template double detail::sparse_infinity_norm(const LocalMatrix<T>&); \
  template double detail::sparse_one_norm(const LocalMatrix<T>&);      \
  template double detail::sparse_max_norm(const LocalMatrix<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
