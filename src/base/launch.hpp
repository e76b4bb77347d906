// Short ways to launch common kernels.
#pragma once

#include "krylith/base/formats.hpp"
#include "krylith/kernels/vector.hpp"

namespace krylith {

/// Runs one reduction and fetches its sum, which waits for the backend but allocates nothing.
template <class Kernel>
typename Kernel::Sum reduce(const BackendPtr& backend, Count n, Kernel kernel) {
  typename Kernel::Sum sum{};
  static_assert(sizeof sum <= 128);
  const auto produce = [&](void* place) {
    kernel.result = static_cast<typename Kernel::Sum*>(place);
    backend->run(n, kernel);
  };
  backend->fetch(&sum, sizeof sum, std::cref(produce));
  return sum;
}

template <class T>
void fill(const Array<T>& array, T value = {}) {
  array.backend()->run(array.size(), kernels::Fill<T>{array, value});
}

template <class T>
Array<T> zeros(Count size, const BackendPtr& backend) {
  Array<T> array(size, backend);
  fill(array);
  return array;
}

/// Overwrites backend memory with one value from the host.
template <class V>
void upload(const V& value, V* to, Backend& backend) {
  backend.copy(to, &value, sizeof(V), Transfer::from_host);
}

template <class T>
double norm(const Array<T>& x) {
  return reduce(x.backend(), x.size(), kernels::Norms<T>{x})[0].root();
}

inline kernels::Offsets view(const OffsetArray& offsets) {
  if (offsets.is_wide()) return {offsets.wide().data(), true};
  return {offsets.narrow().data(), false};
}

/// Room for the offsets of `rows` rows, wide enough for this many entries.
inline OffsetArray make_offsets(Count rows, Count entries, const BackendPtr& backend) {
  if (entries > max_index) return Array<Count>(rows + 1, backend);
  return Array<Index>(rows + 1, backend);
}

struct Scanned {
  OffsetArray offsets;
  Count total;
};

/// The offsets of rows with these lengths, whose sum is at most `bound`.
inline Scanned scan(const Array<Index>& lengths, Count bound) {
  const Count n = lengths.size();
  const OffsetArray offsets = make_offsets(n, bound, lengths.backend());
  lengths.backend()->scan(lengths.data(), n, view(offsets));
  const Count total = offsets.is_wide() ? offsets.wide().get(n) : offsets.narrow().get(n);
  return offsets.is_wide() && total <= max_index ? scan(lengths, total) : Scanned{offsets, total};
}

}  // namespace krylith
