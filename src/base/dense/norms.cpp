#include "krylith/kernels/dense/norms.hpp"

#include "krylith/base/algebra/bounds.hpp"
#include "krylith/base/dense/algebra.hpp"
#include "krylith/base/dense/arrays.hpp"
#include "krylith/base/launch.hpp"
#include "krylith/base/profiler.hpp"
#include "krylith/base/vectors/reductions.hpp"

namespace krylith {
namespace {

/// One thread can add up this many values sooner than a second launch could start.
constexpr Index short_row = 128;

template <class T>
double largest_row_sum(const Dense<T>& a) {
  const BackendPtr& backend = a.values.backend();
  if (a.entries() == 0) return 0;
  const ProfileScope scope("dense norm", *backend, a.entries() * Count{sizeof(T)});
  if (a.cols <= short_row)
    return kernels::size_of_rank(reduce(backend, a.rows, kernels::LargestRowSum<T>{layout_of(a)}).value);
  // Columns this short would leave most of a team idle.
  const Dense<T> source = !a.by_rows() && a.rows < 16 ? packed(a, Order::row_major) : a;
  kernels::SumRowPieces<T> kernel{a.rows, layout_of(source)};
  const Dense<double> sums = make_dense<double>(a.rows, kernel.pieces(), Order::column_major, backend);
  kernel.sums = sums.values;
  backend->run(kernel.teams(), kernel);
  return largest_row_sum(sums);
}

}  // namespace

template <class T>
double one_norm(const LocalMatrix<T>& a) {
  if (a.format() != Format::dense) return detail::sparse_one_norm(a);
  return largest_row_sum(a.template arrays<Dense>().transposed());
}

template <class T>
double infinity_norm(const LocalMatrix<T>& a) {
  if (a.format() != Format::dense) return detail::sparse_infinity_norm(a);
  return largest_row_sum(a.template arrays<Dense>());
}

template <class T>
double max_norm(const LocalMatrix<T>& a) {
  if (a.format() != Format::dense) return detail::sparse_max_norm(a);
  const Dense<T>& dense = a.template arrays<Dense>();
  return max_norm(LocalVector<T>(packed(dense, dense.order).values, std::max(dense.lines(), 1)));
}

#define INSTANTIATE(T)                                  \
  template double one_norm(const LocalMatrix<T>&);      \
  template double infinity_norm(const LocalMatrix<T>&); \
  template double max_norm(const LocalMatrix<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
