// Random vectors beside their values, and the comparisons that the tests of vectors share.
#pragma once

#include "../support/support.hpp"

namespace krylith::testing {

/// The last is several tasks on the host and several blocks on a GPU.
inline constexpr std::array vector_sizes = {0, 1, 37, 70001};

template <class T>
using OtherPrecision = std::conditional_t<std::is_same_v<T, InDouble<T>>, InSingle<T>, InDouble<T>>;

template <class T>
struct Sample {
  Sample(Count size, std::uint64_t seed) : Sample(Random(is_complex<T>, seed).numbers(size)) {}
  explicit Sample(const Numbers& numbers) : vector(vector_of<T>(numbers)), values(numbers_of(vector)) {}
  const Number& operator[](Count i) const { return values[i]; }

  LocalVector<T> vector;
  Numbers values;  ///< As they were at the start, rounded to T
};

inline Numbers tabulate(Count size, const std::function<Number(Count)>& value) {
  Numbers values(size);
  for (Count i = 0; i < size; ++i) values[i] = value(i);
  return values;
}

template <class T>
LocalVector<T> full_of_nan(Index size) {
  return LocalVector<T>(size, scalar<T>(not_a_number), tested());
}

/// A factor that is complex if T is.
template <class T>
Number factor(double real, double imaginary) {
  return {real, is_complex<T> ? imaginary : 0};
}

/// Describes the first value that is further off than rounding explains, for terms of about this size.
template <class T>
std::string differs(const LocalVector<T>& x, const Numbers& expected, double size = 1) {
  return mismatch(numbers_of(x), {expected, std::vector(expected.size(), size)}, epsilon<T>);
}

#define CHECK_CLOSE(...) CHECK(differs(__VA_ARGS__) == std::string())
#define CHECK_REFUSED(call, cause) CHECK_THAT(error_of([&] { call; }), ContainsSubstring(cause))
#define REAL_TEST_CASE(name, tags) TEMPLATE_TEST_CASE(name, tags, float, double)

}  // namespace krylith::testing
