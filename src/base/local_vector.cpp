#include "krylith/base/local_vector.hpp"

#include "krylith/base/operands.hpp"

namespace krylith {
namespace {

template <class T>
void require_alike(const LocalVector<T>& a, const LocalVector<T>& b) {
  if (a.rows() != b.rows() || a.columns() != b.columns()) {
    fail("the vectors differ in size: {} x {} and {} x {}", a.rows(), a.columns(), b.rows(), b.columns());
  }
  require_same_place("one vector", *a.backend(), "the other", *b.backend());
}

}  // namespace

template <class T>
LocalVector<T>::LocalVector(Index rows, T value, const BackendPtr& backend) : values_(rows, backend) {
  fill(value);
}

template <class T>
LocalVector<T>::LocalVector(Array<T> values, Index columns) : values_(std::move(values)), columns_(columns) {
  if (columns < 1 || size() % columns != 0)
    fail("{} values do not make {} columns of equal length", size(), columns);
  if (size() / columns > max_index) fail("a vector has at most {} rows, not {}", max_index, size() / columns);
}

template <class T>
LocalVector<T> LocalVector<T>::zeros(Index rows, Index columns, const BackendPtr& backend) {
  if (rows < 0 || columns < 1) fail("a block of vectors cannot be {} x {}", rows, columns);
  return LocalVector(krylith::zeros<T>(Count{rows} * columns, backend), columns);
}

template <class T>
LocalVector<T> LocalVector<T>::column(Index j) const {
  if (j < 0 || j >= columns_) fail("there is no column {} in a block of {}", j, columns_);
  return LocalVector(values_.slice(Count{j} * rows(), rows()));
}

template <class T>
template <class U>
requires(is_complex<T> || !is_complex<U>) void LocalVector<T>::copy_from(const LocalVector<U>& other) {
  if (size() != other.size()) {
    values_ = converted<T>(other.array(), backend());
  } else if constexpr (std::is_same_v<T, U>) {
    other.array().copy_to(data(), *backend());
  } else {
    converted<T>(other.array(), other.backend()).copy_to(data(), *backend());
  }
  columns_ = other.columns();
}

template <class T>
void LocalVector<T>::fill(T value) {
  krylith::fill(values_, value);
}

template <class T>
void LocalVector<T>::scale(T factor) {
  backend()->run(size(), kernels::Axpby<T>{factor, values_, T{}, values_});
}

template <class T>
void LocalVector<T>::add_scaled(T factor, const LocalVector& x) {
  require_alike(*this, x);
  backend()->run(size(), kernels::Axpby<T>{factor, x, T{1}, values_});
}

template <class T>
T LocalVector<T>::dot(const LocalVector& x) const {
  require_alike(*this, x);
  return reduce(backend(), size(), kernels::Dot<T>{values_, x})[0];
}

template <class T>
double LocalVector<T>::norm() const {
  return krylith::norm(values_);
}

#define INSTANTIATE(T) template class LocalVector<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)
#define INSTANTIATE_COPY(To, From) template void LocalVector<To>::copy_from(const LocalVector<From>&);
KRYLITH_FOR_EACH_CONVERSION(INSTANTIATE_COPY)

}  // namespace krylith
