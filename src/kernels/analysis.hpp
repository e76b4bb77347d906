// Kernels that measure the values of a matrix with sorted rows, for the choice of a method.
#pragma once

#include <cstring>

#include "krylith/kernels/layouts.hpp"

namespace krylith::kernels {

enum class RowKind : std::uint8_t {
  ordinary,
  fixed,          ///< The diagonal entry alone decides its unknown: a Dirichlet or a penalty row
  zero_diagonal,  ///< Or one that is lost in the rounding of the others
};

KRYLITH_INLINE std::uint64_t bits_of(double value) {
  std::uint64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// An odd number that looks random.
KRYLITH_INLINE std::uint64_t scramble(std::uint64_t key) {
  key *= 0x9e3779b97f4a7c15ULL;
  return (key ^ key >> 29) | 1;
}

/// What is known of a stretch of one row.
template <class T>
struct RowFacts {
  static constexpr Count piece = 128;
  Native<T> sum, diagonal;
  Real<T> largest, others;  ///< The largest magnitude, and the sum of those off the diagonal
  std::uint64_t asymmetry;  ///< Times scramble(i), it cancels against the mirror images if they are equal
  std::uint64_t columns;

  KRYLITH_INLINE void add(const CsrLayout<T>& a, Index i, Count begin, Count end) {
    // Adding zero turns -0 into 0. Folding brings the sign into the low bits, where a product keeps it.
    const auto fold = [](double part) { return bits_of(part + 0.0) ^ bits_of(part + 0.0) >> 32; };
    KRYLITH_UNROLL(4)
    for (Count k = begin; k < end; ++k) {
      const Index j = a.columns[k];
      const Native<T> value = a.values[k];
      const Real<T> size = magnitude(value);
      const std::int64_t side = (j > i) - (j < i);
      std::uint64_t code = side * fold(real_part(value));
      if constexpr (is_complex<T>) code += (j < i ? -3 : 3) * fold((j < i ? -1 : 1) * imaginary_part(value));
      sum += value, largest = larger(largest, size), others += size * Real<T>(j != i);
      diagonal += value * Real<T>(j == i);  // A CPU would mispredict a branch in every row.
      asymmetry += code * scramble(j + 1), columns += scramble(j + 1);
    }
  }

  KRYLITH_INLINE void operator+=(const RowFacts& other) {
    sum += other.sum, diagonal += other.diagonal, largest = larger(largest, other.largest);
    others += other.others, asymmetry += other.asymmetry, columns += other.columns;
  }
};

/// Surveys each aligned piece of entries that lies within one row, so that no thread has a long row to
/// itself.
template <class T>
struct SurveyPieces {
  CsrLayout<T> a;
  RowFacts<T>* pieces;

  KRYLITH_INLINE void operator()(Count p) const {
    const Count begin = p * RowFacts<T>::piece, end = begin + RowFacts<T>::piece;
    const Count i = first_not(0, a.rows, [&](Count row) { return a.offsets[row + 1] <= begin; });
    if (a.offsets[i + 1] < end) return;
    RowFacts<T> facts{};
    facts.add(a, i, begin, end);
    pieces[p] = facts;
  }
};

struct ValueSurvey {
  enum {
    positive,
    negative,
    zero_diagonal,
    dominant,
    strongly_dominant,
    opposed,
    zero_sum,
    fixed,
    penalty,
    empty,
    not_finite,
    kinds
  };
  Sums<Index, kinds + 1> rows;
  Sums<Count, 3> totals;  ///< Of the rows that are not fixed
  enum { reach, orders, squared_orders };
  Sums<std::uint64_t, 2> hashes;
  enum { asymmetry, pattern };
  Largest<double> largest_row, largest_weight;

  KRYLITH_INLINE void operator+=(const ValueSurvey& other) {
    rows += other.rows, totals += other.totals, hashes += other.hashes;
    largest_row += other.largest_row, largest_weight += other.largest_weight;
  }
};

/// One pass that reads each entry once, and nothing else. A row's weight is one over its largest entry.
template <class T>
struct SurveyValues {
  static constexpr Real<T> rounding = 64 * epsilon<T>;
  using Sum = ValueSurvey;
  CsrLayout<T> a;
  const RowFacts<T>* pieces;  ///< May be null
  bool again;                 ///< Only changes are written, since other threads may be reading the weights
  Out<Real<T>> weights;
  Out<RowKind> kinds;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& survey) const {
    constexpr Count piece = RowFacts<T>::piece;
    const Count begin = a.offsets[i], end = a.offsets[i + 1];
    RowFacts<T> row{};
    Count k = begin;
    if (pieces != nullptr && end - begin > 2 * piece) {
      row.add(a, i, begin, k = divide_up(begin, piece) * piece);
      KRYLITH_UNROLL(4)
      for (; k + piece <= end; k += piece) row += pieces[k / piece];
    }
    row.add(a, i, k, end);

    const Real<T> size = magnitude(row.diagonal), inverse = guarded_ratio<Real<T>>(1, row.largest);
    const bool is_empty = row.largest == 0, is_zero = size <= Real<T>(epsilon<T>) * row.largest;
    const bool is_fixed = !is_zero && row.others <= Real<T>(epsilon<T>) * size;
    const Real<T> weight = inverse > 0 ? inverse : 1, real = real_part(row.diagonal);
    const RowKind kind = is_fixed ? RowKind::fixed : is_zero ? RowKind::zero_diagonal : RowKind::ordinary;
    if (!again || weights[i] != weight || kinds[i] != kind) weights[i] = weight, kinds[i] = kind;

    const bool is_coupled = !is_fixed && !is_empty, has_sign = !is_fixed && !is_zero;
    const Real<T> opposition = real_part(row.diagonal - row.sum) * (real < 0 ? -1 : 1);
    const Count order = is_coupled ? static_cast<Count>(bits_of(row.largest) >> 52) - 1023 : 0;
    const Count reach = is_coupled ? larger(i - a.columns[begin], a.columns[end - 1] - i) : 0;
    survey +=
        {{{has_sign && real > 0, has_sign && real < 0, is_zero && !is_empty,
           !is_zero && row.others <= size * (1 + rounding), !is_zero && row.others <= size * Real<T>(0.95),
           !is_zero && opposition >= Real<T>(0.9) * row.others,
           magnitude(row.sum) <= rounding * (size + row.others), is_fixed, is_fixed && row.others > 0,
           is_empty, !is_finite(row.sum)}},
         {{reach, order, order * order}},
         {{row.asymmetry * scramble(i + 1), row.columns * hash(i + 1)}},
         {row.largest},
         {inverse}};
  }
};

/// Sums the scaled entries with random factors that cancel each against its mirror image, if that is its
/// conjugate. What is left is about the Frobenius norm of A - A^H.
template <class T>
struct SketchAsymmetry {
  enum { all, free, squares, zero_block };  ///< `free` leaves out the rows and columns of fixed unknowns
  using Sum = Sums<double, 4>;
  CsrLayout<T> a;
  In<Real<T>> weights;
  In<RowKind> kinds;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& sum) const {
    const auto factor = [](Count j) {
      const double random = static_cast<std::int32_t>(hash(j + 1)) * 0x1p-32;
      return random + std::copysign(0.5, random);
    };
    const Real<T> weight = weights[i];
    Sum row{};
    a.for_each(i, [&](Index j, Native<T> value) {
      const Native<T> scaled = value * smaller(weight, weights[j]);
      const double term = factor(j) * (((j > i) - (j < i)) * real_part(scaled) + imaginary_part(scaled));
      row += {{term, kinds[j] == RowKind::fixed ? 0 : term, squared_magnitude(scaled),
               kinds[j] == RowKind::zero_diagonal ? magnitude(scaled) : 0}};
    });
    sum += {{factor(i) * row[all], kinds[i] == RowKind::fixed ? 0 : factor(i) * row[free], row[squares],
             kinds[i] == RowKind::zero_diagonal ? row[zero_block] : 0}};
  }
};

/// Gives each fixed unknown its value. Its row then has no residual, and the iteration never changes it.
template <class T>
struct SolveFixedRows {
  CsrLayout<T> a;
  In<RowKind> kinds;
  In<T> b;
  Out<T> x;

  KRYLITH_INLINE void operator()(Count i) const {
    if (kinds[i] != RowKind::fixed) return;
    const Native<T> value = b[i] / a.values[a.find(i, i)];
    if (is_finite(value)) x[i] = value;
  }
};

/// The squared norms of W A y and of W |A| |y|, whose ratio is rounding error if y is a null vector.
template <class T>
struct MeasureCancellation {
  using Sum = Sums<double, 2>;
  CsrLayout<T> a;
  In<Real<T>> weights;
  In<T> y;
  Sum* result;

  KRYLITH_INLINE void operator()(Count i, Sum& sum) const {
    Native<T> product{};
    double bound = 0;
    a.for_each(i, [&](Index j, Native<T> value) {
      const Native<T> term = value * weights[i] * y[j];
      product += term, bound += magnitude(term);
    });
    sum += {{squared_magnitude<double>(magnitude(product)), bound * bound}};
  }
};

/// y = b in the rows that have no entry but zeros, and zero in the others.
template <class T>
struct KeepEmptyRows {
  CsrLayout<T> a;
  In<T> b;
  Out<T> y;

  KRYLITH_INLINE void operator()(Count i) const {
    Count k = a.offsets[i];
    while (k < a.offsets[i + 1] && a.values[k] == Native<T>{}) ++k;
    y[i] = k == a.offsets[i + 1] ? b[i] : Native<T>{};
  }
};

template <class T>
using AnalysisKernelsOf = List<SurveyPieces<T>, SurveyValues<T>, SketchAsymmetry<T>, SolveFixedRows<T>,
                               MeasureCancellation<T>, KeepEmptyRows<T>>;

struct AnalysisKernels : ForEachScalar<AnalysisKernelsOf> {};

}  // namespace krylith::kernels
