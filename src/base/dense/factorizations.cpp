#include "krylith/base/dense/factorizations.hpp"

#include <mutex>

#include "krylith/base/dense/arrays.hpp"
#include "krylith/base/launch.hpp"
#include "krylith/base/vectors/line_sums.hpp"
#include "krylith/kernels/dense/factors.hpp"

namespace krylith {
namespace {

using kernels::DensePart;
using kernels::Factorization;

/// Our batched kernels finish a tiny matrix sooner than the libraries, except a complex one on the host.
template <class T>
bool is_tiny(const LocalMatrix<T>& a) {
  return a.rows() <= kernels::tiny_rows && !(is_complex<T> && a.backend()->is_host());
}
constexpr Index few_vectors = 4;  ///< One team solves for all of them.

template <template <class> class Batched, class T>
std::shared_ptr<Batched<T>> factor_as_batch(const LocalMatrix<T>& a) {
  const Dense<T>& dense = a.template arrays<Dense>();
  return std::make_shared<Batched<T>>(
      Batch<T>{1, a.rows(), a.cols(), packed(dense, dense.order).values, dense.order});
}

template <class T>
Dense<T> by_columns(const LocalMatrix<T>& a) {
  return copy_of<T>(a.template arrays<Dense>(), Order::column_major);
}

/// Runs a routine on the factors, unless they are empty.
template <class T, class Routine>
void call(const Dense<T>& factors, const Routine& routine) {
  if (factors.entries() > 0) factors.values.backend()->run_dense({blas_letter<T>, routine});
}

template <class T>
kernels::FirstFault find_bad_pivot(Factorization kind, const LocalMatrix<T>& a, const Dense<T>& factors,
                                   const Index* refused = nullptr) {
  const Array<Real<T>> noise(kind == Factorization::cholesky ? 0 : factors.cols, a.backend());
  if (!noise.empty())
    a.backend()->run(noise.size(), kernels::MeasurePivots<T>{kind, layout_of(factors), noise});
  return reduce(a.backend(), factors.cols,
                kernels::FindBadPivot<T>{kind, layout_of(a.template arrays<Dense>()), layout_of(factors),
                                         noise, refused});
}

blas::Matrix block_at(void* values, Index rows, Index vectors) { return {values, rows, vectors, rows}; }

constexpr Index panel_width = 512;

/// x = U^-1 L^-1 x on the host. BLAS would take one thread, so it gets only the blocks on the diagonal.
template <class T>
void substitute_by_panels(const Dense<T>& factors, T* x) {
  const Index n = factors.rows;
  const auto eliminate = [&](Index first, bool lower) {
    const Index width = std::min(panel_width, n - first);
    const blas::Matrix diagonal = blas_matrix(factors.block(first, first, width, width));
    call(factors,
         blas::Trsm{lower ? 'L' : 'U', 'N', lower ? 'U' : 'N', diagonal, block_at(x + first, width, 1)});
    const Index top = lower ? first + width : 0, rows = lower ? n - top : first;
    const T* columns = factors.values.data() + first * factors.column_stride() + top;
    sum_lines<T>(factors.values.backend(),
                 {.a = columns,
                  .count = width,
                  .width = rows,
                  .stride = factors.line_stride(),
                  .b = x + first,
                  .b_line_step = 1,
                  .b_step = 0},
                 Direction::across, -1, 1, x + top);
  };
  for (Index first = 0; first < n; first += panel_width) eliminate(first, true);
  for (Index first = (n - 1) / panel_width * panel_width; first >= 0; first -= panel_width)
    eliminate(first, false);
}

/// U^-1 L^-1 P on the host. Each panel of L^-1 starts with zeros, and skipping them saves 30% of the work.
template <class T>
void invert_by_panels(const Dense<T>& factors, const Index* permutation, const Dense<T>& inverse) {
  const Index n = factors.rows, width = std::min(n, std::max(n / 8, 64));
  const Array<T> panel(Count{n} * width, factors.values.backend());
  for (Index first = 0; first < n; first += width) {
    const Index count = std::min(width, n - first), rest = n - first;
    T* x = panel.data();
    std::fill_n(x, panel.size(), T{});
    for (Count j = 0; j < count; ++j) x[j * n + first + j] = 1;
    call(factors, blas::Trsm{'L',
                             'N',
                             'U',
                             blas_matrix(factors.block(first, first, rest, rest)),
                             {x + first, rest, count, n}});
    call(factors, blas::Trsm{'U', 'N', 'N', blas_matrix(factors), block_at(x, n, count)});
    for (Count j = 0; j < count; ++j)
      std::copy_n(x + j * n, n, inverse.values.data() + Count{permutation[first + j]} * n);
  }
}

}  // namespace

template <class T>
DenseCholesky<T>::DenseCholesky(const LocalMatrix<T>& a)
    : Factored<T>(Factorization::cholesky, 1, a.rows(), a.cols(), a.backend()) {
  if (is_tiny(a)) {
    tiny_ = factor_as_batch<BatchedCholesky>(a);
    factors_ = tiny_->factors()[0];
    return;
  }
  factors_ = by_columns(a);
  const Array<Index> refused(1, a.backend());
  call(factors_, blas::Potrf{blas_matrix(factors_), refused.data()});
  if (const auto fault = find_bad_pivot(this->kind(), a, factors_, refused.data()))
    this->report(a.template arrays<Dense>(), fault.position());
}

template <class T>
void DenseCholesky<T>::substitute(const T* b, T* x, Index vectors) const {
  if (tiny_ && vectors <= few_vectors) return tiny_->substitute(b, x, vectors);
  this->backend()->copy(x, b, sizeof(T) * factors_.rows * vectors, Transfer::within);
  for (const char op : {'N', 'C'})
    call(factors_, blas::Trsm{'L', op, 'N', blas_matrix(factors_), block_at(x, factors_.rows, vectors)});
}

template <class T>
LocalMatrix<T> DenseCholesky<T>::lower() const {
  return LocalMatrix<T>(part_of(factors_, DensePart::lower));
}

template <class T>
std::shared_ptr<const Operator<T>> DenseCholesky<T>::share() const {
  return std::make_shared<DenseCholesky>(*this);
}

template <class T>
DenseLu<T>::DenseLu(const LocalMatrix<T>& a)
    : Factored<T>(Factorization::lu, 1, a.rows(), a.cols(), a.backend()),
      order_(a.template arrays<Dense>().order) {
  if (is_tiny(a)) {
    const auto tiny = factor_as_batch<BatchedLu>(a);
    tiny_ = tiny, factors_ = tiny->factors()[0], permutation_ = tiny->permutations();
    return;
  }
  factors_ = by_columns(a);
  this->require_finite_entries(factors_);  // From some that are not, cuSOLVER makes factors that look sound.
  permutation_ = {a.rows(), a.backend()};
  const Array<Count> swaps(a.rows(), a.backend());
  call(factors_, blas::Getrf{blas_matrix(factors_), swaps.data()});
  a.backend()->run(a.rows(), kernels::TraceSwaps{swaps, permutation_});
  if (const auto fault = find_bad_pivot(this->kind(), a, factors_))
    this->report(a.template arrays<Dense>(), fault.position());
}

template <class T>
void DenseLu<T>::substitute(const T* b, T* x, Index vectors) const {
  if (tiny_ && vectors <= few_vectors) return tiny_->substitute(b, x, vectors);
  const Index n = factors_.rows;
  this->backend()->run(Count{n} * vectors, kernels::PermuteRows<T>{n, permutation_, b, x});
  if (this->backend()->is_host() && !is_complex<T> && vectors == 1 && n > 2 * panel_width)
    return substitute_by_panels(factors_, x);
  call(factors_, blas::Trsm{'L', 'N', 'U', blas_matrix(factors_), block_at(x, n, vectors)});
  call(factors_, blas::Trsm{'U', 'N', 'N', blas_matrix(factors_), block_at(x, n, vectors)});
}

template <class T>
LocalMatrix<T> DenseLu<T>::inverse() const {
  const bool on_host = this->backend()->is_host();
  if (tiny_ && on_host) return LocalMatrix<T>(tiny_->inverse()[0]);
  const Dense<T> x = make_dense<T>(factors_.rows, factors_.rows, Order::column_major, this->backend());
  on_host ? invert_by_panels(factors_, permutation_.data(), x) : substitute(nullptr, x.values.data(), x.cols);
  return LocalMatrix<T>(packed(x, order_));
}

template <class T>
LocalMatrix<T> DenseLu<T>::lower() const {
  return LocalMatrix<T>(part_of(factors_, DensePart::unit_lower));
}

template <class T>
LocalMatrix<T> DenseLu<T>::upper() const {
  return LocalMatrix<T>(part_of(factors_, DensePart::upper));
}

template <class T>
std::shared_ptr<const Operator<T>> DenseLu<T>::share() const {
  return std::make_shared<DenseLu>(*this);
}

template <class T>
struct DenseQr<T>::Factors {
  Dense<T> entries;
  Array<T> taus;
  std::mutex mutex;  ///< LAPACK writes to the entries while it applies Q.
};

template <class T>
DenseQr<T>::DenseQr(const LocalMatrix<T>& a)
    : Factored<T>(Factorization::qr, 1, a.rows(), a.cols(), a.backend()),
      factors_(std::make_shared<Factors>()) {
  Dense<T>& entries = factors_->entries;
  if (is_tiny(a)) {
    const auto tiny = factor_as_batch<BatchedQr>(a);
    tiny_ = tiny, entries = tiny->factors()[0], factors_->taus = tiny->taus();
    return;
  }
  entries = by_columns(a);
  this->require_finite_entries(entries);
  factors_->taus = {a.cols(), a.backend()};
  call(entries, blas::Geqrf{blas_matrix(entries), factors_->taus.data()});
  if (const auto fault = find_bad_pivot(this->kind(), a, entries))
    this->report(a.template arrays<Dense>(), fault.position());
}

template <class T>
void DenseQr<T>::substitute(const T* b, T* x, Index vectors) const {
  const std::scoped_lock lock(factors_->mutex);
  if (tiny_ && vectors <= few_vectors) return tiny_->substitute(b, x, vectors);
  const Dense<T>& entries = factors_->entries;
  const Index m = entries.rows, n = entries.cols;
  const BackendPtr backend = this->backend();
  const Dense<T> tall = make_dense<T>(m > n ? m : 0, vectors, Order::column_major, backend);
  T* work = m > n ? tall.values.data() : x;
  backend->copy(work, b, sizeof(T) * m * vectors, Transfer::within);
  call(entries, blas::Unmqr{{blas_matrix(entries), factors_->taus.data()}, block_at(work, m, vectors)});
  call(entries, blas::Trsm{'U', 'N', 'N', {entries.values.data(), n, n, m}, {work, n, vectors, m}});
  if (m > n) {
    const Dense<T> top = tall.block(0, 0, n, vectors);
    packed(top, top.order).values.copy_to(x, *backend);
  }
}

template <class T>
LocalMatrix<T> DenseQr<T>::q() const {
  const std::scoped_lock lock(factors_->mutex);
  const Dense<T>& entries = factors_->entries;
  if (tiny_ && entries.entries() > 0) {
    const Index m = entries.rows, n = entries.cols;
    const Dense<T> q = make_dense<T>(m, n, Order::row_major, this->backend());
    this->backend()->run(1, kernels::FormTinyQ<T>{m, n, entries.values, factors_->taus, q.values});
    return LocalMatrix<T>(q);
  }
  const Dense<T> q = copy_of<T>(entries, Order::column_major);
  call(q, blas::Ungqr{{blas_matrix(q), factors_->taus.data()}});
  return LocalMatrix<T>(packed(q, Order::row_major));
}

template <class T>
LocalMatrix<T> DenseQr<T>::r() const {
  const std::scoped_lock lock(factors_->mutex);
  return LocalMatrix<T>(part_of(factors_->entries, DensePart::upper));
}

template <class T>
std::shared_ptr<const Operator<T>> DenseQr<T>::share() const {
  return std::make_shared<DenseQr>(*this);
}

#define INSTANTIATE(T)             \
  template class DenseCholesky<T>; \
  template class DenseLu<T>;       \
  template class DenseQr<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
