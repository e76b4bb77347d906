// Equally spaced elements of an array, such as a row, a column or the diagonal of a dense matrix.
#pragma once

#include "krylith/base/local_vector.hpp"

namespace krylith {

/// Shares the array's memory, and keeps it alive. A vector that it works with may not lie within its span.
template <class T>
class StridedView {
 public:
  /// Element i is values[first + i * stride].
  StridedView(const Array<T>& values, Count first, Index size, Count stride);

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Count stride() const { return stride_; }
  [[nodiscard]] T* data() const { return span_.data(); }
  [[nodiscard]] const BackendPtr& backend() const { return span_.backend(); }
  /// The same memory as a vector, which every operation takes. It is an error unless the stride is one.
  [[nodiscard]] LocalVector<T> as_vector() const;

  [[nodiscard]] T get(Index i) const;
  void set(Index i, T value) const;
  /// An empty y is made.
  void copy_to(LocalVector<T>& y) const;
  [[nodiscard]] LocalVector<T> clone() const {
    LocalVector<T> copy;
    copy_to(copy);
    return copy;
  }
  void copy_from(const LocalVector<T>& x) const { update(T{1}, &x, T{}); }
  void fill(T value) const { update(value, nullptr, T{}); }
  void scale(T factor) const { update(T{}, nullptr, factor); }
  /// this += factor * x
  void add_scaled(T factor, const LocalVector<T>& x) const { update(factor, &x, T{1}); }

 private:
  /// this = a x + b this, where a null x is all ones
  void update(T a, const LocalVector<T>* x, T b) const;

  Array<T> span_;
  Index size_;
  Count stride_;
};

}  // namespace krylith
