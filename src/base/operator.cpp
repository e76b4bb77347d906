#include "krylith/base/operator.hpp"

#include "krylith/base/operands.hpp"
#include "krylith/kernels/epilogue.hpp"

namespace krylith {

template <class T>
void Operator<T>::apply_scaled(T alpha, const LocalVector<T>& x, bool add, LocalVector<T>& y) const {
  check_operands(rows(), cols(), backend(), "x", x, "y", y);
  multiply_block(alpha, x, add, y);
}

template <class T>
void Operator<T>::multiply_block(T alpha, const LocalVector<T>& x, bool add, LocalVector<T>& y) const {
  for (Count j = 0; j < x.columns(); ++j) {
    T* column = y.data() + j * y.rows();
    multiply(x.data() + j * x.rows(), {.y = column, .alpha = alpha, .b = add ? column : nullptr});
  }
}

#define INSTANTIATE(T) template class Operator<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
