// The integer and scalar types that every layer shares.
#pragma once

#include <complex>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace krylith {

using Index = std::int32_t;  ///< A row or column number.
using Count = std::int64_t;  ///< A number of entries, or a position among them.

inline constexpr Count max_index = std::numeric_limits<Index>::max();

template <class T>
struct ScalarTraits {
  using Real = T;
};
template <class R>
struct ScalarTraits<std::complex<R>> {
  using Real = R;
};

/// The type of a magnitude of T.
template <class T>
using Real = typename ScalarTraits<T>::Real;

template <class T>
inline constexpr bool is_complex = !std::is_same_v<T, Real<T>>;

/// The type that is real or complex as T is, in each precision.
template <class T>
using InSingle = std::conditional_t<is_complex<T>, std::complex<float>, float>;
template <class T>
using InDouble = std::conditional_t<is_complex<T>, std::complex<double>, double>;
template <class T, class U>
using Wider = std::conditional_t<(sizeof(T) < sizeof(U)), U, T>;

/// Calls a macro once for each scalar type that the library is compiled for.
#define KRYLITH_FOR_EACH_SCALAR(MACRO) \
  MACRO(float) MACRO(double) MACRO(std::complex<float>) MACRO(std::complex<double>)

}  // namespace krylith
