#include "krylith/base/function_operator.hpp"

#include "krylith/base/operands.hpp"
#include "krylith/base/unfused.hpp"

namespace krylith {

template <class T>
FunctionOperator<T>::FunctionOperator(Index rows, Index cols, Function function, FunctionOptions<T> options)
    : rows_(rows),
      cols_(cols),
      function_(std::make_shared<Function>(std::move(function))),
      options_(std::move(options)) {
  if (rows < 0 || cols < 0) fail("an operator cannot be {} x {}", rows, cols);
  if (!*function_ || !options_.backend) fail("a function operator needs a function and a backend");
  Array<Real<T>>& weights = options_.row_weights;
  if (!weights.empty() && weights.size() != rows)
    fail("there are {} row weights for {} rows", weights.size(), rows);
  weights = weights.on(options_.backend);
}

template <class T>
void FunctionOperator<T>::multiply(const T* x, const kernels::Epilogue<T>& out) const {
  const BackendPtr& where = options_.backend;
  multiply_unfused(where, rows_, out, [&](T* product) {
    const auto target = Array<T>::view(product, rows_, where);
    LocalVector<T> y(target);
    (*function_)(LocalVector<T>(Array<T>::view(const_cast<T*>(x), cols_, where)), y);
    // The function may have assigned a new vector to y, or moved it.
    if (y.size() != rows_) fail("the operator's function gave {} values for {} rows", y.size(), rows_);
    y.array().copy_to(product, *where);
  });
}

#define INSTANTIATE(T) template class FunctionOperator<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
