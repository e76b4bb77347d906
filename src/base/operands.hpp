// The checks and conversions that vectors, matrices and solvers apply to their operands.
#pragma once

#include "krylith/base/launch.hpp"
#include "krylith/base/local_vector.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {

[[noreturn, gnu::cold]] inline void fail_on_places(std::string_view name, const Backend& backend,
                                                   std::string_view other_name, const Backend& other) {
  const BackendInfo first = backend.info(), second = other.info();
  fail("{} is on backend '{}' but {} is on {}backend '{}'; move them to the same one", name, first.name,
       other_name, first.name == second.name ? "another " : "", second.name);
}

inline void require_same_place(std::string_view name, const Backend& backend, std::string_view other_name,
                               const Backend& other) {
  if (!same_place(backend, other)) fail_on_places(name, backend, other_name, other);
}

template <class Matrix>
void require_square(std::string_view user, const Matrix& a) {
  if (a.rows() != a.cols())
    fail("the matrix is {} x {}, but {} needs a square one", a.rows(), a.cols(), user);
}

/// Checks that x and y suit y = A x, for an A of this shape on this backend. An empty y is made, and zeroed.
template <class T>
void check_operands(Index rows, Index cols, const BackendPtr& backend, std::string_view x_name,
                    const LocalVector<T>& x, std::string_view y_name, LocalVector<T>& y) {
  if (x.rows() != cols) fail("{} has {} rows, but the operator needs {}", x_name, x.rows(), cols);
  require_same_place(x_name, *x.backend(), "the operator", *backend);
  if (y.size() == 0 && &x != &y) y = LocalVector<T>::zeros(rows, x.columns(), backend);
  if (y.rows() != rows) fail("{} has {} rows, but the operator needs {}", y_name, y.rows(), rows);
  if (y.columns() != x.columns())
    fail("{} has {} columns, but {} has {}", y_name, y.columns(), x_name, x.columns());
  require_same_place(y_name, *y.backend(), "the operator", *backend);
  const std::less<const T*> before;
  if (before(x.data(), y.data() + y.size()) && before(y.data(), x.data() + x.size())) {
    fail("{} and {} overlap in memory, but must be different vectors", x_name, y_name);
  }
}

template <class T>
void require_finite(std::string_view name, const Array<T>& values) {
  if (const auto fault = reduce(values.backend(), values.size(), kernels::FindNotFinite<T>{values})) {
    fail("the value of {} at position {} (counted from 0) is not finite", name, fault.position());
  }
}

/// A new array with the same values in another precision, on any backend.
template <class To, class From>
Array<To> converted(const Array<From>& values, const BackendPtr& target) {
  if constexpr (std::is_same_v<To, From>) {
    return values.clone(target);
  } else {
    // The narrower values are the ones that travel.
    const Array<From> source = sizeof(From) < sizeof(To) ? values.on(target) : values;
    const Array<To> result(source.size(), source.backend());
    const Count overflows =
        reduce(source.backend(), source.size(), kernels::Convert<From, To>{source, result});
    if (overflows > 0) fail("{} values are too large for single precision; scale them first", overflows);
    return result.on(target);
  }
}

/// Calls a macro for each pair of scalar types (To, From) that converts.
#define KRYLITH_FOR_EACH_CONVERSION(MACRO)            \
  KRYLITH_FOR_EACH_REAL_SOURCE(MACRO, float)          \
  KRYLITH_FOR_EACH_REAL_SOURCE(MACRO, double)         \
  KRYLITH_FOR_EACH_SOURCE(MACRO, std::complex<float>) \
  KRYLITH_FOR_EACH_SOURCE(MACRO, std::complex<double>)
#define KRYLITH_FOR_EACH_REAL_SOURCE(MACRO, To) MACRO(To, float) MACRO(To, double)
#define KRYLITH_FOR_EACH_SOURCE(MACRO, To) \
  KRYLITH_FOR_EACH_REAL_SOURCE(MACRO, To) MACRO(To, std::complex<float>) MACRO(To, std::complex<double>)

}  // namespace krylith
