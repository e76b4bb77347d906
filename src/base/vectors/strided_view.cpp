#include "krylith/base/vectors/strided_view.hpp"

#include "krylith/base/vectors/support.hpp"
#include "krylith/kernels/vectors/moves.hpp"

namespace krylith {

template <class T>
StridedView<T>::StridedView(const Array<T>& values, Count first, Index size, Count stride)
    : size_(size), stride_(stride) {
  if (first < 0 || size < 0 || stride < 1 ||
      (size > 0 && (first >= values.size() || (values.size() - 1 - first) / stride < size - 1))) {
    fail("{} elements from {} with a stride of {} do not lie in an array of {}", size, first, stride,
         values.size());
  }
  span_ = size > 0 ? values.slice(first, (size - 1) * stride + 1) : values.slice(0, 0);
}

template <class T>
LocalVector<T> StridedView<T>::as_vector() const {
  if (span_.size() != size_)
    fail("the view has a stride of {}, but a vector is contiguous; clone() it", stride_);
  return LocalVector<T>(span_);
}

template <class T>
T StridedView<T>::get(Index i) const {
  require_element(i, size_);
  return span_.get(i * stride_);
}

template <class T>
void StridedView<T>::set(Index i, T value) const {
  require_element(i, size_);
  span_.set(i * stride_, value);
}

template <class T>
void StridedView<T>::copy_to(LocalVector<T>& y) const {
  require_apart("the view", span_, "y", y.array());
  prepare_vector("y", y, size_, "the view", backend());
  const auto scope = profile_passes("read a strided view", y, 2);
  for_each_element(*backend(), size_, kernels::AddStrided<T>{{}, T{1}, span_, stride_, T{}, y, 1});
}

template <class T>
void StridedView<T>::update(T a, const LocalVector<T>* x, T b) const {
  if (x != nullptr) {
    require_vector("x", *x, size_, "the view", *backend());
    require_apart("the view", span_, "x", x->array());
  }
  const ProfileScope scope("write a strided view", *backend(),
                           size_ * sizeof(T) * (1 + (x != nullptr) + (b != T{})));
  for_each_element(*backend(), size_,
                   kernels::AddStrided<T>{{}, a, x != nullptr ? x->data() : nullptr, 1, b, span_, stride_});
}

#define INSTANTIATE(T) template class StridedView<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
