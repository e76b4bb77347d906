// From a caller's description of an array to the library's arrays and vectors.
#pragma once

#include "calls.hpp"
#include "krylith/base/formats.hpp"
#include "krylith/base/local_vector.hpp"

namespace krylith::c {

template <class T>
inline constexpr int type_code = std::is_integral_v<T> ? (sizeof(T) == 4 ? KRYLITH_INT32 : KRYLITH_INT64)
                                 : is_complex<T>
                                     ? (sizeof(T) == 8 ? KRYLITH_COMPLEX_FLOAT : KRYLITH_COMPLEX_DOUBLE)
                                     : (sizeof(T) == 4 ? KRYLITH_FLOAT : KRYLITH_DOUBLE);

/// One Of<T>, for any of the scalar types.
template <template <class> class Of>
using AnyScalar = std::variant<Of<float>, Of<double>, Of<std::complex<float>>, Of<std::complex<double>>>;

std::string_view type_name(int type);
[[noreturn]] void refuse_type(std::string_view name, int type, std::string_view wanted);

/// Calls visit(T{}) with the scalar type that has this code.
template <class Visit>
void with_scalar(std::string_view name, int type, const Visit& visit) {
  switch (type) {
    case KRYLITH_FLOAT: return visit(float{});
    case KRYLITH_DOUBLE: return visit(double{});
    case KRYLITH_COMPLEX_FLOAT: return visit(std::complex<float>{});
    case KRYLITH_COMPLEX_DOUBLE: return visit(std::complex<double>{});
    default: refuse_type(name, type, "real or complex");
  }
}

/// A number of rows or columns.
Index dimension(std::string_view name, std::int64_t size);

/// Checks the description, and returns the number of elements.
Count checked_size(std::string_view name, const krylith_array& array, int type);

/// Where the array lies. A device pointer is taken to be on the device that the call works on, if it has one.
BackendPtr backend_of(const krylith_array& array, const BackendPtr& worker = host_backend());

template <class T>
Array<T> view(std::string_view name, const krylith_array& array, const BackendPtr& worker = host_backend()) {
  const Count size = checked_size(name, array, type_code<T>);
  return Array<T>::view(static_cast<T*>(const_cast<void*>(array.data)), size, backend_of(array, worker));
}

/// Indices from `base` up to `end + base`, as 32-bit ones from 0 on this backend: in place, if they are that.
Array<Index> indices(std::string_view name, const krylith_array& array, int base, Count end,
                     const BackendPtr& backend);
/// The same, but one that is below `base` becomes negative, and is no error.
Array<Index> droppable_indices(std::string_view name, const krylith_array& array, int base, Count end);
/// The same for the row offsets of this many entries.
OffsetArray offsets(std::string_view name, const krylith_array& array, int base, Count entries,
                    const BackendPtr& backend);

/// A caller's vectors on the backend that a call works on: in place, or else a copy.
template <class T>
class Operand {
 public:
  Operand(std::string_view name, const krylith_array& array, Index rows, const BackendPtr& backend)
      : callers_(view<T>(name, array, backend)) {
    if (array.rows != rows) fail("{} has {} rows, but the matrix needs {}", name, array.rows, rows);
    vector = LocalVector<T>(callers_.on(backend), dimension(name, array.columns));
  }

  void write_back() const { vector.array().copy_to(callers_.data(), *callers_.backend()); }

  LocalVector<T> vector;

 private:
  Array<T> callers_;
};

}  // namespace krylith::c
