#include "krylith/base/dense/batched.hpp"

#include "krylith/base/launch.hpp"
#include "krylith/base/profiler.hpp"
#include "krylith/base/storage/pattern.hpp"
#include "krylith/kernels/batched.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {
namespace {

using kernels::Factorization;

template <class T>
const Batch<T>& checked(const Batch<T>& batch) {
  if (batch.count < 0 || batch.rows < 0 || batch.cols < 0)
    fail("a batch cannot have {} matrices of {} x {}", batch.count, batch.rows, batch.cols);
  if (std::max(batch.rows, batch.cols) > max_batched_size) {
    fail("the matrices are {} x {}, but a batch takes at most {} rows and columns; factor them one by one",
         batch.rows, batch.cols, max_batched_size);
  }
  require_size("values", batch.values.size(), Count{batch.count} * batch.rows * batch.cols);
  return batch;
}

/// Runs the smallest form of the kernel that holds these matrices.
template <template <class, int> class Kernel, class T, class... Members>
void run_on(const Batch<T>& batch, const Members&... members) {
  if (batch.values.empty()) return;
  [&]<int... Sizes>(std::integer_sequence<int, Sizes...>) {
    Backend& backend = *batch.values.backend();
    static_cast<void>(
        ((batch.rows <= Sizes && (backend.run(batch.count, Kernel<T, Sizes>{{}, members...}), true)) || ...));
  }
  (kernels::BatchSizes<T>{});
}

template <class T>
kernels::BatchFactors<T> view(Factorization kind, const Batch<T>& factors, const Array<Index>& permutations,
                              const Array<T>& taus) {
  return {kind, factors.rows, factors.cols, factors.values, permutations, taus};
}

}  // namespace

template <class T>
BatchedFactors<T>::BatchedFactors(Factorization kind, const Batch<T>& batch)
    : Factored<T>(kind, checked(batch).count, batch.rows, batch.cols, batch.values.backend()),
      permutations_(kind == Factorization::lu ? this->rows() : 0, this->backend()),
      taus_(kind == Factorization::qr ? this->rows() : 0, this->backend()),
      factors_{
          batch.count, batch.rows, batch.cols, {batch.values.size(), this->backend()}, Order::column_major},
      order_(batch.order) {
  if (batch.values.empty()) return;
  const ProfileScope scope("batched factors", *this->backend(), 2 * batch.values.bytes());
  const Array<Index> bad_pivots(batch.count, this->backend());
  run_on<kernels::FactorBatch>(batch, batch.values, batch.order == Order::row_major,
                               view(kind, factors_, permutations_, taus_), bad_pivots);
  if (const auto fault =
          reduce(this->backend(), batch.count, kernels::FindBadMatrix{bad_pivots, batch.cols})) {
    const Index index = fault.position() / batch.cols;
    this->report(batch[index], fault.position() % batch.cols, batch.count > 1 ? index : -1);
  }
}

template <class T>
void BatchedFactors<T>::substitute(const T* b, T* x, Index vectors) const {
  const Count vector_bytes = (Count{this->rows()} + this->cols()) * vectors * Count{sizeof(T)};
  const ProfileScope scope("batched solve", *this->backend(), factors_.values.bytes() + vector_bytes);
  run_on<kernels::SolveBatch>(
      factors_, view(this->kind(), factors_, permutations_, taus_),
      kernels::BatchSides<T>{vectors, b, this->cols(), x, factors_.cols, 1, this->rows()});
}

template <class T>
Batch<T> BatchedFactors<T>::inverse() const {
  Batch<T> x{factors_.count, factors_.cols, factors_.rows, {factors_.values.size(), this->backend()}, order_};
  const ProfileScope scope("batched inverse", *this->backend(), 2 * x.values.bytes());
  const Dense<T> first = x[0];
  run_on<kernels::SolveBatch>(
      factors_, view(this->kind(), factors_, permutations_, taus_),
      kernels::BatchSides<T>{
          x.cols, {}, 0, x.values, first.entries(), first.row_stride(), first.column_stride()});
  return x;
}

template <class T>
std::shared_ptr<const Operator<T>> BatchedFactors<T>::share() const {
  return std::make_shared<BatchedFactors>(*this);
}

template <class T>
BatchedCholesky<T>::BatchedCholesky(const Batch<T>& batch)
    : BatchedFactors<T>(Factorization::cholesky, batch) {}

template <class T>
BatchedLu<T>::BatchedLu(const Batch<T>& batch) : BatchedFactors<T>(Factorization::lu, batch) {}

template <class T>
BatchedQr<T>::BatchedQr(const Batch<T>& batch) : BatchedFactors<T>(Factorization::qr, batch) {}

#define INSTANTIATE(T)                \
  template class BatchedFactors<T>;   \
  template struct BatchedCholesky<T>; \
  template struct BatchedLu<T>;       \
  template struct BatchedQr<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
