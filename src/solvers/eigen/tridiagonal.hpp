// The ends of the spectrum of the small tridiagonal matrix that Lanczos's method builds.
#pragma once

#include <vector>

namespace krylith {

struct Tridiagonal {
  std::vector<double> diagonal;
  /// squares[j] is that of the entry below diagonal[j]. The last is what the next step would add.
  std::vector<double> squares;

  /// An eigenvalue of the operator lies within `error` of `value`.
  struct RitzValue {
    double value, error;
  };
  [[nodiscard]] RitzValue smallest() const { return end(-1); }
  [[nodiscard]] RitzValue largest() const { return end(1); }

 private:
  [[nodiscard]] RitzValue end(double sign) const;
};

}  // namespace krylith
