// Matrices as lists of entries, with arithmetic that shares no code with the library. Everything is
// complex<double>, so that one copy serves all four scalar types.
#pragma once

#include <string>
#include <vector>

#include "krylith/utils/types.hpp"

namespace krylith::testing {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

struct Entry {
  Index row, col;
  Number value;
};

/// Entries in any order. Repeats are summed.
struct Triplets {
  Index rows = 0, cols = 0;
  std::vector<Entry> entries = {};
};

/// Each value, with the sum of the sizes of its terms, which bounds its rounding error.
struct Expected {
  Numbers values;
  std::vector<double> sizes;
};

/// By rows.
Numbers dense(const Triplets& a);
Triplets transposed(Triplets a, bool conjugate);
Triplets scaled(Triplets a, Number factor);
Numbers scaled(Numbers x, Number factor);
double norm(const Numbers& x);
Expected dot(const Numbers& x, const Numbers& y);

/// A x, for a block of vectors stored one after another.
Expected multiply(const Triplets& a, const Numbers& x, Index vectors = 1);
/// A B, sorted by row and column, with an entry wherever the patterns meet.
Triplets product(const Triplets& a, const Triplets& b);
/// alpha product + y
Expected combine(Number alpha, Expected product, const Numbers& y);
/// Describes the first value that is further off than rounding to `epsilon` explains; empty if none is.
std::string mismatch(const Numbers& actual, const Expected& expected, double epsilon);
/// max |x - truth| / max |truth|
double relative_error(const Numbers& x, const Numbers& truth);

struct Residuals {
  double plain, weighted;
};
/// |r| / |b| and |W r| / |W b|, where W divides each row by its largest entry. A must have no repeats.
Residuals residuals(const Triplets& a, const Numbers& b, const Numbers& x);

}  // namespace krylith::testing
