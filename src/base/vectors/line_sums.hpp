// Launches the sums of kernels/vectors/line_sums.hpp, in enough pieces to keep a backend busy.
#pragma once

#include "krylith/base/array.hpp"
#include "krylith/kernels/vectors/line_sums.hpp"

namespace krylith {

enum class Direction { along, across };

/// Room for sums on their way. A few on the host stay on the stack, as allocating would outlast the sums.
template <class T>
class Interim {
 public:
  Interim(Count size, const BackendPtr& backend) {
    if (size > std::ssize(few_) || !backend->is_host()) many_ = {size, backend};
  }
  [[nodiscard]] T* data() { return many_.empty() ? reinterpret_cast<T*>(few_) : many_.data(); }

 private:
  alignas(64) kernels::Native<T> few_[128];
  Array<T> many_;
};

/// y = alpha sums + beta y
template <class T>
void sum_lines(const BackendPtr& backend, const kernels::Lines<T>& lines, Direction direction, T alpha,
               T beta, T* y);

}  // namespace krylith
