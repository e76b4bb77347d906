#include "krylith/base/local_vector.hpp"

#include <fmt/core.h>

#include <ostream>

#include "krylith/base/vectors/copy.hpp"
#include "krylith/base/vectors/reductions.hpp"
#include "krylith/base/vectors/support.hpp"
#include "krylith/kernels/elementwise.hpp"

namespace krylith {
namespace {

/// Narrows in place if a quick bound shows that nothing overflows, which would have to leave `to` as it was.
template <class From, class To>
bool try_to_narrow(const LocalVector<From>& from, LocalVector<To>& to) {
  if constexpr (std::is_same_v<From, double> && std::is_same_v<To, float>) {
    if (same_place(*from.backend(), *to.backend()) && !share_memory(from.array(), to.array()) &&
        one_norm(from) <= std::numeric_limits<float>::max())
      return copy_values(from.array(), to.array()), true;
  }
  return false;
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
LocalVector<T> LocalVector<T>::segment(Count first, Index count) const {
  if (first < 0 || count < 0 || first > size() - count)
    fail("{} values from position {} do not lie in a vector of {}", count, first, size());
  return LocalVector(values_.slice(first, count));
}

template <class T>
T LocalVector<T>::get(Count i) const {
  require_element(i, size());
  return values_.get(i);
}

template <class T>
void LocalVector<T>::set(Count i, T value) {
  require_element(i, size());
  values_.set(i, value);
}

template <class T>
void LocalVector<T>::resize(Index rows, Resize contents) {
  if (rows < 0) fail("a vector cannot have {} rows", rows);
  if (rows != this->rows()) {
    LocalVector resized(Array<T>(Count{rows} * columns_, backend()), columns_);
    const Index kept = std::min(rows, this->rows());
    for (Index j = 0; j < columns_ && contents == Resize::kept; ++j) {
      resized.column(j).segment(0, kept).copy_from(column(j).segment(0, kept));
      resized.column(j).segment(kept, rows - kept).fill(T{});
    }
    *this = std::move(resized);
  }
  if (contents == Resize::zeroed) fill(T{});
}

template <class T>
template <class U>
requires(is_complex<T> || !is_complex<U>) void LocalVector<T>::copy_from(const LocalVector<U>& other) {
  if (size() != other.size()) {
    values_ = converted<T>(other.array(), backend());
  } else if constexpr (std::is_same_v<T, U> || std::is_same_v<T, double>) {
    require_same_or_apart(other, *this);
    copy_values(other.array(), values_);
  } else if (!try_to_narrow(other, *this)) {
    converted<T>(other.array(), other.backend()).copy_to(data(), *backend());
  }
  columns_ = other.columns();
}

template <class T>
void LocalVector<T>::fill(T value) {
  const auto scope = profile_passes("fill", *this, 1);
  write_elements(*this, false, kernels::SetTo<T>{value, values_});
}

template <class T>
LocalVector<T>& LocalVector<T>::operator/=(T divisor) {
  const auto scope = profile_passes("divide", *this, 2);
  for_each_element(*backend(), size(), kernels::DivideElements<T>{values_, {}, divisor, values_});
  return *this;
}

template <class T>
T LocalVector<T>::dot(const LocalVector& x) const {
  return krylith::dot(*this, x);
}

// The plain sum of squares is quicker, and good unless it overflows or its terms underflow.
template <class T>
double LocalVector<T>::norm() const {
  const auto scope = profile_passes("norm", *this, 1);
  const double squares =
      fold_elements(backend(), count_real_parts(*this), kernels::SumSquares<Real<T>>{{real_parts(*this)}})[0];
  const bool is_safe = sizeof(Real<T>) < sizeof(double) || (squares > 0x1p-900 && std::isfinite(squares));
  return is_safe ? std::sqrt(squares) : krylith::norm(values_);
}

template <class T>
std::ostream& operator<<(std::ostream& out, const LocalVector<T>& x) {
  const std::vector<T> values = x.to_vector();
  const bool is_block = x.columns() > 1;
  for (Count j = 0; j < x.columns(); ++j) {
    out << (j > 0 ? ", [" : is_block ? "[[" : "[");
    for (Count i = 0; i < x.rows(); ++i) {
      const T value = values[j * x.rows() + i];
      out << fmt::format("{}{}", i > 0 ? ", " : "", std::real(value));
      if constexpr (is_complex<T>) out << fmt::format("{:+}i", value.imag());
    }
    out << ']';
  }
  return out << (is_block ? "]" : "");
}

#define INSTANTIATE(T)           \
  template class LocalVector<T>; \
  template std::ostream& operator<<(std::ostream&, const LocalVector<T>&);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)
#define INSTANTIATE_COPY(To, From) template void LocalVector<To>::copy_from(const LocalVector<From>&);
KRYLITH_FOR_EACH_CONVERSION(INSTANTIATE_COPY)

}  // namespace krylith
