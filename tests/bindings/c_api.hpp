// What the tests of the C API share.
#pragma once

#include <krylith.h>

#include "support/support.hpp"

namespace krylith::testing {

template <class T>
constexpr int type_code() {
  if (std::is_integral_v<T>) return sizeof(T) == 4 ? KRYLITH_INT32 : KRYLITH_INT64;
  if (is_complex<T>) return sizeof(T) == 8 ? KRYLITH_COMPLEX_FLOAT : KRYLITH_COMPLEX_DOUBLE;
  return sizeof(T) == 4 ? KRYLITH_FLOAT : KRYLITH_DOUBLE;
}

template <class T>
krylith_array described(const std::vector<T>& values) {
  return krylith_array_of(values.data(), values.size(), type_code<T>());
}

template <class T>
krylith_array described(const Array<T>& on_device) {
  return krylith_on_accelerator(krylith_array_of(on_device.data(), on_device.size(), type_code<T>()));
}

/// Destroys its handle.
template <class Handle>
struct Owned {
  Handle handle = nullptr;

  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { krylith_destroy(handle); }
  operator Handle() const { return handle; }
};

inline void succeeds(krylith_status status) {
  INFO(krylith_last_error());
  REQUIRE(status == KRYLITH_OK);
}

inline void fails(krylith_status status, const std::string& words,
                  krylith_status expected = KRYLITH_INVALID_ARGUMENT) {
  const std::string message = krylith_last_error();
  INFO('"' << words << "\" in: " << message);
  CHECK(status == expected);
  CHECK(message.find(words) != std::string::npos);
}

template <class T>
double distance(const std::vector<T>& x, const std::vector<T>& y, double factor = 1) {
  double largest = x.size() == y.size() ? 0 : infinity;
  for (std::size_t i = 0; i < std::min(x.size(), y.size()); ++i) {
    const double gap = std::abs(x[i] - y[i] * Real<T>(factor));
    if (!(gap <= largest)) largest = std::isnan(gap) ? infinity : gap;
  }
  return largest;
}

/// A five-point Laplacian on a square, plus a shift, as a caller would hold it.
template <class T, class I = Index>
struct CallersSystem {
  int base, n;
  std::vector<I> offsets, rows, columns;
  std::vector<T> values, exact, b, x;

  explicit CallersSystem(int base = 0, int edge = 12)
      : base(base), n(edge * edge), offsets{base}, b(n), x(n) {
    for (int i = 0; i < n; ++i) exact.push_back(scalar<T>({std::sin(i), std::cos(i)}));
    for (int i = 0; i < n; ++i) {
      for (const int j : {i - edge, i - 1, i, i + 1, i + edge}) {
        if (j < 0 || j >= n || (std::abs(i - j) == 1 && i / edge != j / edge)) continue;
        rows.push_back(i + base), columns.push_back(j + base);
        values.push_back(i == j ? T(4.125) : T(-1));
        b[i] += values.back() * exact[j];
      }
      offsets.push_back(static_cast<I>(values.size()) + base);
    }
  }

  krylith_status make(krylith_matrix* a) const {
    return krylith_matrix_from_csr(n, n, described(offsets), described(columns), described(values), base, a);
  }
  [[nodiscard]] bool is_solved(double factor = 1) const {
    return distance(x, exact, factor) < (sizeof(Real<T>) == 4 ? 1e-2 : 1e-5);
  }
};

}  // namespace krylith::testing
