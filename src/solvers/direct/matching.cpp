#include "krylith/solvers/direct/matching.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

namespace krylith {
namespace {

/// The assignment problem on the costs -log |a_ij|, by shortest augmenting paths. The dual variables are the
/// logarithms of the scales. Duff and Koster, SIAM J. Matrix Anal. Appl. 22 (2001).
class Assignment {
 public:
  explicit Assignment(HostMatrix<double> costs) : costs_(std::move(costs)) {
    for (Index i = 0; i < n_; ++i) {
      if (!costs_.row(i).empty()) u[i] = std::ranges::min(costs_.row(i), {}, &Entry::value).value;
    }
    // The diagonal comes first, so that a matrix that needs no permutation gets none.
    for (const bool diagonal : {true, false}) {
      for (Index i = 0; i < n_; ++i) {
        for (const auto& [j, cost] : costs_.row(i)) {
          if (cost <= u[i] && (j == i || !diagonal) && column_of[i] < 0 && row_of_[j] < 0)
            column_of[i] = j, row_of_[j] = i;
        }
      }
    }
    for (Index i = 0; i < n_; ++i) {
      if (column_of[i] < 0) augment(i);
    }
    for (Index i = 0, j = 0; i < n_; ++i) {
      while (column_of[i] < 0 && row_of_[j] >= 0) ++j;
      if (column_of[i] < 0) column_of[i] = j, row_of_[j] = i;
    }
  }

 private:
  using Entry = HostMatrix<double>::Entry;
  static constexpr double unreached = HUGE_VAL, settled = -1;

  /// Dijkstra's search from a free row to the nearest free column.
  void augment(Index root) {
    using Reached = std::pair<double, Index>;
    std::priority_queue<Reached, std::vector<Reached>, std::greater<>> frontier;
    std::vector<Reached> passed;
    std::vector<Index> touched;
    Reached goal = {unreached, -1};
    const auto scan = [&](Index i, double so_far) {
      for (const auto& [j, cost] : costs_.row(i)) {
        const double length = so_far + std::max(cost - u[i] - v[j], 0.0);
        if (length >= distance_[j] || length >= goal.first) continue;
        touched.push_back(j), distance_[j] = length, before_[j] = i;
        if (row_of_[j] < 0) {
          goal = {length, j};
        } else {
          frontier.emplace(length, j);
        }
      }
    };
    for (scan(root, 0); !frontier.empty() && frontier.top().first < goal.first;) {
      const auto [length, j] = frontier.top();
      frontier.pop();
      if (distance_[j] == settled) continue;
      distance_[j] = settled, passed.emplace_back(length, j);
      scan(row_of_[j], length);
    }
    // With no way out, these columns stay settled: no later path can lead through them either.
    if (goal.second < 0) return;
    for (const Index j : touched) distance_[j] = unreached;
    u[root] += goal.first;
    for (const auto& [length, j] : passed) u[row_of_[j]] += goal.first - length, v[j] -= goal.first - length;
    for (Index j = goal.second; j >= 0; j = std::exchange(column_of[before_[j]], j)) row_of_[j] = before_[j];
  }

  HostMatrix<double> costs_;
  Index n_ = costs_.rows();
  std::vector<Index> row_of_ = std::vector<Index>(n_, -1), before_ = row_of_;
  std::vector<double> distance_ = std::vector<double>(n_, unreached);

 public:
  std::vector<Index> column_of = row_of_;
  std::vector<double> u = std::vector<double>(n_), v = u;
};

}  // namespace

// Knight, Ruiz and Ucar, SIAM J. Matrix Anal. Appl. 35 (2014). It keeps a symmetric matrix symmetric.
template <class V>
Matching equilibrate(const HostMatrix<V>& a, bool symmetric) {
  const Index n = a.rows();
  Matching result{std::vector<Index>(n), std::vector(n, 1.0), std::vector(n, 1.0)};
  std::iota(result.columns.begin(), result.columns.end(), 0);
  // Equations come in any units, and the unknowns should not inherit those.
  for (Index i = 0; i < n && !symmetric; ++i) {
    double largest = 0;
    for (const auto& entry : a.row(i)) largest = std::max(largest, std::abs(entry.value));
    if (std::isnormal(1 / largest)) result.row_scales[i] = 1 / largest;
  }
  for (double imbalance = HUGE_VAL; imbalance > 2;) {
    std::vector<double> in_row(n), in_column(n);
    for (Index i = 0; i < n; ++i) {
      for (const auto& [j, value] : a.row(i)) {
        const double size = std::abs(value) * result.row_scales[i] * result.column_scales[j];
        in_row[i] = std::max(in_row[i], size), in_column[j] = std::max(in_column[j], size);
      }
    }
    imbalance = 1;
    const auto balance = [&](double& scale, double largest) {
      if (!std::isnormal(largest) || !std::isnormal(scale / std::sqrt(largest))) return;
      scale /= std::sqrt(largest), imbalance = std::max({imbalance, largest, 1 / largest});
    };
    for (Index i = 0; i < n; ++i)
      balance(result.row_scales[i], in_row[i]), balance(result.column_scales[i], in_column[i]);
  }
  return result;
}

template <class V>
Matching match(const HostMatrix<V>& a, bool symmetric) {
  Matching result = equilibrate(a, symmetric);
  HostMatrix<double> costs;
  for (Index i = 0; i < a.rows(); ++i, costs.end_row()) {
    for (const auto& [j, value] : a.row(i)) {
      const double size = std::abs(value) * result.row_scales[i] * result.column_scales[j];
      if (size > 0) costs.entries.push_back({j, -std::log(size)});
    }
  }
  Assignment assignment(std::move(costs));
  // Along a chain of couplings the duals can add up to more than a scale can hold.
  const bool in_range = std::ranges::all_of(assignment.u, [](double dual) { return std::abs(dual) < 40; });
  for (Index i = 0; i < a.rows() && in_range; ++i)
    result.row_scales[i] *= std::exp(assignment.u[i]), result.column_scales[i] *= std::exp(assignment.v[i]);
  result.columns = std::move(assignment.column_of);
  return result;
}

template Matching equilibrate(const HostMatrix<double>&, bool);
template Matching equilibrate(const HostMatrix<std::complex<double>>&, bool);
template Matching match(const HostMatrix<double>&, bool);
template Matching match(const HostMatrix<std::complex<double>>&, bool);

}  // namespace krylith
