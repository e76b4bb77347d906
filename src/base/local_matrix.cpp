#include "krylith/base/local_matrix.hpp"

#include "krylith/base/dense/arrays.hpp"
#include "krylith/base/matrix_state.hpp"
#include "krylith/base/operands.hpp"

namespace krylith {
namespace {

/// A private layout gains nothing on a tiny matrix.
constexpr Count bytes_to_need_layout = 1 << 16;

template <class T>
Csr<T> no_entries(Index rows, Index cols, const BackendPtr& backend) {
  return {rows, cols, zeros<Index>(std::max(rows, 0) + Count{1}, backend), {0, backend}, {0, backend}};
}

/// The same matrix without the values in a DENSE one's gaps, which are not ours to read.
template <class T>
MatrixArrays<T> without_gaps(const MatrixArrays<T>& arrays) {
  const auto* dense = std::get_if<Dense<T>>(&arrays);
  return dense ? packed(*dense, dense->order) : arrays;
}

template <class T>
void multiply_by_blas(const Dense<T>& a, Transpose op, T alpha, const LocalVector<T>& x, bool add,
                      LocalVector<T>& y) {
  if (is_complex<T> && op == Transpose::conjugate && a.by_rows()) {
    // BLAS cannot conjugate a matrix stored by rows as it transposes it, but A^H x = conj(A^T conj(x)).
    Backend& backend = *a.values.backend();
    LocalVector<T> conjugate_x = x.clone();
    backend.run(x.size(), kernels::Conjugate<T>{conjugate_x});
    backend.run(add ? y.size() : 0, kernels::Conjugate<T>{y});
    multiply_by_blas<T>(a, Transpose::plain, kernels::conjugate(kernels::Native<T>(alpha)), conjugate_x, add,
                        y);
    return backend.run(y.size(), kernels::Conjugate<T>{y});
  }
  multiply_add<T>(alpha, {a, op}, {columns_of(x)}, add ? 1 : 0, columns_of(y));
}

}  // namespace

template <class T>
LocalMatrix<T>::LocalMatrix(Index rows, Index cols, const BackendPtr& backend)
    : LocalMatrix(no_entries<T>(rows, cols, backend)) {}

template <class T>
LocalMatrix<T>::LocalMatrix(MatrixArrays<T> arrays)
    : state_(std::make_shared<MatrixState<T>>(std::move(arrays))) {}

template <class T>
MatrixState<T>& LocalMatrix<T>::state() const {
  if (!state_) state_ = LocalMatrix().state_;
  return *state_;
}

template <class T>
Index LocalMatrix<T>::rows() const {
  return state().rows();
}

template <class T>
Index LocalMatrix<T>::cols() const {
  return state().cols();
}

template <class T>
BackendPtr LocalMatrix<T>::backend() const {
  return state().backend();
}

template <class T>
Count LocalMatrix<T>::nonzeros() const {
  return state().storage()->to_csr().entries();
}

template <class T>
const MatrixArrays<T>& LocalMatrix<T>::arrays() const {
  return state().arrays();
}

template <class T>
void LocalMatrix<T>::require_format(Format wanted) const {
  if (format() != wanted)
    fail("the matrix is in format {}; convert it to {} first", to_string(format()), to_string(wanted));
}

template <class T>
Csr<T> LocalMatrix<T>::to_csr() const {
  return checked_csr().arrays();
}

template <class T>
CheckedCsr<T> LocalMatrix<T>::checked_csr() const {
  return state().current_storage()->to_csr();
}

template <class T>
void LocalMatrix<T>::wait() const {
  for_each_array(arrays(), [](const auto& array) { static_cast<void>(array.data()); });
}

template <class T>
template <class U>
requires(is_complex<T> || !is_complex<U>) void LocalMatrix<T>::copy_from(const LocalMatrix<U>& other) {
  const BackendPtr target = backend();
  const auto copy = [&]<class V>(const Array<V>& array) {
    return converted<std::conditional_t<std::is_same_v<V, U>, T, V>>(array, target);
  };
  state().replace(map_arrays<T>(without_gaps(other.arrays()), copy), other.state().choice());
}

template <class T>
void LocalMatrix<T>::relocate(const BackendPtr& target, bool async) {
  if (same_place(*backend(), *target)) return;
  const auto move = [&](const auto& array) { return async ? array.on_async(target) : array.on(target); };
  state().replace(map_arrays<T>(without_gaps(arrays()), move), state().choice());
}

template <class T>
void LocalMatrix<T>::convert_to(Format format, const ConvertOptions& options) {
  state().convert(format, options);
}

template <class T>
bool LocalMatrix<T>::is_format_fixed() const {
  return state().choice() == LayoutChoice::format;
}

template <class T>
void LocalMatrix<T>::optimize() {
  state().optimize();
}

template <class T>
std::string LocalMatrix<T>::layout() const {
  return state().active()->name();
}

template <class T>
Count LocalMatrix<T>::product_bytes() const {
  return state().active()->bytes();
}

template <class T>
void LocalMatrix<T>::scale(T factor) {
  if (const auto* dense = std::get_if<Dense<T>>(&arrays())) {
    assign<T>({*dense}, *dense, factor);
  } else {
    for_each_array(arrays(), [&]<class V>(const Array<V>& array) {
      if constexpr (std::is_same_v<V, T>)
        backend()->run(array.size(), kernels::Axpby<T>{factor, array, T{}, array});
    });
  }
  values_changed();
}

template <class T>
void LocalMatrix<T>::replace_entries(LocalMatrix&& other) {
  require_same_place("one matrix", *backend(), "the other", *other.backend());
  const auto* blocks = std::get_if<Bcsr<T>>(&arrays());
  LocalMatrix source(other.arrays());
  source.convert_to(format(), {.block_size = blocks ? blocks->block_size : 0});
  state().replace(source.arrays(), state().choice());
  if (&other != this) other = LocalMatrix(0, 0, backend());
}

template <class T>
void LocalMatrix<T>::values_changed() {
  state().values_changed();
}

template <class T>
void LocalMatrix<T>::multiply_block(T alpha, const LocalVector<T>& x, bool add, LocalVector<T>& y) const {
  const auto* dense = std::get_if<Dense<T>>(&arrays());
  if (dense && x.columns() > 1) return multiply_by_blas(*dense, Transpose::none, alpha, x, add, y);
  if (x.columns() > 1) return state().multiply_block(alpha, x, add, y);
  Operator<T>::multiply_block(alpha, x, add, y);
}

template <class T>
void LocalMatrix<T>::apply_transposed(T alpha, const LocalVector<T>& x, bool add, LocalVector<T>& y,
                                      Transpose op) const {
  if (op == Transpose::none) return add ? apply_add(alpha, x, y) : apply(x, y);
  const auto* dense = std::get_if<Dense<T>>(&arrays());
  if (dense == nullptr) {
    const LocalMatrix transpose(state().transposed(is_complex<T> && op == Transpose::conjugate));
    return transpose.apply_transposed(alpha, x, add, y, Transpose::none);
  }
  check_operands(cols(), rows(), backend(), "x", x, "y", y);
  multiply_by_blas(*dense, op, alpha, x, add, y);
}

template <class T>
void LocalMatrix<T>::apply(const LocalVector<T>& x, LocalVector<T>& y, Transpose op) const {
  apply_transposed(T{1}, x, false, y, op);
}

template <class T>
void LocalMatrix<T>::apply_add(T alpha, const LocalVector<T>& x, LocalVector<T>& y, Transpose op) const {
  apply_transposed(alpha, x, true, y, op);
}

template <class T>
LocalVector<T> LocalMatrix<T>::diagonal() const {
  return LocalVector<T>(state().storage()->to_csr().diagonal());
}

template <class T>
double LocalMatrix<T>::frobenius_norm() const {
  const auto* dense = std::get_if<Dense<T>>(&arrays());
  if (dense == nullptr) return norm(to_csr().values);
  return LocalVector<T>(packed(*dense, dense->order).values, std::max(dense->lines(), 1)).norm();
}

template <class T>
Analysis LocalMatrix<T>::analysis() const {
  return state().analysis();
}

template <class T>
std::shared_ptr<const Survey<T>> LocalMatrix<T>::survey() const {
  return state().survey(false);
}

template <class T>
std::shared_ptr<const LocalMatrix<T>> LocalMatrix<T>::share_matrix() const {
  state();
  return std::make_shared<LocalMatrix>(LocalMatrix(state_));
}

template <class T>
std::uint64_t LocalMatrix<T>::version() const {
  return state().version();
}

template <class T>
Prepared<T> LocalMatrix<T>::prepare(Count products) const {
  StoragePtr<T> layout = state().active();
  if (state().choice() == LayoutChoice::solver && layout->bytes() >= bytes_to_need_layout) {
    try {
      layout = state().fastest(products);
    } catch (const OutOfMemory&) {  // Nobody asked for a second layout, so do without.
    }
  }
  return {.version = version(),
          .recordable = true,
          .faster = [layout](const T* x, const auto& out) { layout->multiply(x, out); },
          .together = state().together(layout)};
}

template <class T>
void LocalMatrix<T>::multiply(const T* x, const kernels::Epilogue<T>& out) const {
  state().active()->multiply(x, out);
}

template <class T>
void LocalMatrix<T>::multiply_exactly(const T* x, const kernels::Epilogue<T>& out) const {
  state().current_storage()->multiply(x, out);
}

template <class T>
Array<Real<T>> LocalMatrix<T>::row_weights() const {
  // A view's values can change unannounced, and the convergence test must not depend on old ones.
  return state().survey(true)->weights;
}

#define INSTANTIATE(T) template class LocalMatrix<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)
#define INSTANTIATE_COPY(To, From) template void LocalMatrix<To>::copy_from(const LocalMatrix<From>&);
KRYLITH_FOR_EACH_CONVERSION(INSTANTIATE_COPY)

}  // namespace krylith
