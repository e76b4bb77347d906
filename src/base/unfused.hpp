// The epilogue as a pass of its own, for operators that can only write whole vectors.
#pragma once

#include "krylith/base/array.hpp"
#include "krylith/kernels/product.hpp"

namespace krylith {

/// produce(y) writes the product to y.
template <class T, class Produce>
void multiply_unfused(const BackendPtr& backend, Index rows, const kernels::Epilogue<T>& out,
                      Produce produce) {
  const bool y_is_input = out.b.pointer == out.y.pointer || out.c.pointer == out.y.pointer ||
                          out.dot_with.pointer == out.y.pointer;
  const Array<T> spare(y_is_input ? rows : 0, backend);
  T* product = y_is_input ? spare.data() : reinterpret_cast<T*>(out.y.pointer);
  produce(product);
  if (out.b || out.c || out.dots || !(out.alpha == kernels::Native<T>(1))) {
    backend->run(rows, kernels::DiagonalProduct<T>{{}, product, out});
  }
}

}  // namespace krylith
