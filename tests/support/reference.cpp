#include "reference.hpp"

#include <algorithm>
#include <map>
#include <sstream>

namespace krylith::testing {
namespace {

double size_of(Number z) { return std::abs(z.real()) + std::abs(z.imag()); }

/// Unlike std::max, keeps a NaN.
double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

double ratio(double a, double b) { return a == 0 ? 0 : a / b; }

}  // namespace

Numbers dense(const Triplets& a) {
  Numbers values(Count{a.rows} * a.cols);
  for (const auto& [i, j, value] : a.entries) values.at(Count{i} * a.cols + j) += value;
  return values;
}

Triplets transposed(Triplets a, bool conjugate) {
  std::swap(a.rows, a.cols);
  for (Entry& entry : a.entries) entry = {entry.col, entry.row, conjugate ? conj(entry.value) : entry.value};
  return a;
}

Triplets scaled(Triplets a, Number factor) {
  for (Entry& entry : a.entries) entry.value *= factor;
  return a;
}

Numbers scaled(Numbers x, Number factor) {
  for (Number& value : x) value *= factor;
  return x;
}

double norm(const Numbers& x) {
  double largest = 0;
  for (const Number value : x) largest = worse(largest, size_of(value));
  if (largest == 0) return 0;
  long double squares = 0;
  for (const Number value : x) squares += std::norm(value / largest);
  return largest * std::sqrt(squares);
}

Expected dot(const Numbers& x, const Numbers& y) {
  std::complex<long double> sum;
  double size = 0;
  for (std::size_t i = 0; i < x.size(); ++i)
    sum += conj(x[i]) * y.at(i), size += size_of(x[i]) * size_of(y[i]);
  return {{Number(sum)}, {size}};
}

Expected multiply(const Triplets& a, const Numbers& x, Index vectors) {
  Expected y{Numbers(Count{a.rows} * vectors), std::vector<double>(Count{a.rows} * vectors)};
  for (Count v = 0; v < vectors; ++v) {
    for (const auto& [i, j, value] : a.entries) {
      const Number term = value * x.at(v * a.cols + j);
      y.values[v * a.rows + i] += term;
      y.sizes[v * a.rows + i] += size_of(term);
    }
  }
  return y;
}

Triplets product(const Triplets& a, const Triplets& b) {
  std::vector<std::vector<Entry>> rows_of_b(b.rows);
  for (const Entry& entry : b.entries) rows_of_b.at(entry.row).push_back(entry);
  std::vector<std::map<Index, Number>> rows(a.rows);
  for (const auto& [i, k, value] : a.entries) {
    for (const Entry& entry : rows_of_b.at(k)) rows.at(i)[entry.col] += value * entry.value;
  }
  Triplets c{a.rows, b.cols};
  for (Index i = 0; i < a.rows; ++i) {
    for (const auto& [j, value] : rows[i]) c.entries.push_back({i, j, value});
  }
  return c;
}

Expected combine(Number alpha, Expected product, const Numbers& y) {
  for (std::size_t i = 0; i < y.size(); ++i) {
    product.values.at(i) = alpha * product.values[i] + y[i];
    product.sizes[i] = size_of(alpha) * product.sizes[i] + size_of(y[i]);
  }
  return product;
}

std::string mismatch(const Numbers& actual, const Expected& expected, double epsilon) {
  std::ostringstream text;
  text.precision(17);
  if (actual.size() != expected.values.size()) {
    text << actual.size() << " values in place of " << expected.values.size();
    return text.str();
  }
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const bool agrees = std::isfinite(expected.sizes[i])
                            ? size_of(actual[i] - expected.values[i]) <= 16 * epsilon * expected.sizes[i]
                            : !std::isfinite(size_of(actual[i]));
    if (agrees) continue;
    text << "value " << i << " is " << actual[i] << " in place of " << expected.values[i];
    break;
  }
  return text.str();
}

double relative_error(const Numbers& x, const Numbers& truth) {
  if (x.size() != truth.size()) return INFINITY;
  double error = 0, largest = 0;
  for (std::size_t i = 0; i < x.size(); ++i) {
    error = worse(error, std::abs(x[i] - truth[i]));
    largest = worse(largest, std::abs(truth[i]));
  }
  return ratio(error, largest);
}

Residuals residuals(const Triplets& a, const Numbers& b, const Numbers& x) {
  Numbers r = combine(-1, multiply(a, x), b).values, weighted_b = b;
  const double plain = ratio(norm(r), norm(b));
  std::vector<double> largest(a.rows);
  for (const Entry& entry : a.entries) largest[entry.row] = worse(largest[entry.row], std::abs(entry.value));
  for (Index i = 0; i < a.rows; ++i) {
    if (largest[i] > 0) r[i] /= largest[i], weighted_b[i] /= largest[i];
  }
  return {plain, ratio(norm(r), norm(weighted_b))};
}

}  // namespace krylith::testing
