// Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., Algorithm 10.6 and section 10.4.4.
#include "krylith/solvers/preconditioners/incomplete_factors.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

namespace krylith {
namespace {

template <class V>
class Elimination {
 public:
  Elimination(const HostMatrix<V>& a, const IlutOptions& options)
      : a_(a), tolerance_(options.drop_tolerance), spare_((options.max_fill - 1) * a.entries.size()) {
    std::iota(place_of_.begin(), place_of_.end(), 0);
    factors.columns = place_of_;
    for (Index i = 0; i < a.rows(); ++i) eliminate(i), store(i);
    for (Entry& entry : factors.upper.entries) entry.column = place_of_[entry.column];
  }

  IncompleteFactors<V> factors;

 private:
  using Entry = typename HostMatrix<V>::Entry;
  /// A smaller pivot gives way to the row's largest entry. That is rare, since each exchange adds fill.
  static constexpr double pivot_share = 0.002, least_pivot = 1e-10;
  static constexpr double burst = 10;  ///< The most that a row may take of the spare fill, in even shares

  /// Leaves row i's multipliers in `left_`, and the rest of it in `right_`.
  void eliminate(Index i) {
    left_.clear(), right_.clear();
    const auto open = [&](Index j, V value) {
      holder_[j] = i, row_[j] = value;
      place_of_[j] < i ? waiting_.push(place_of_[j]) : right_.push_back({j, {}});
    };
    for (const auto& [j, value] : a_.row(i)) open(j, value);
    while (!waiting_.empty()) {
      const Index k = waiting_.top();
      waiting_.pop();
      const V entry = row_[factors.columns[k]], multiplier = entry / factors.diagonal[k];
      if (std::max(std::norm(entry), std::norm(multiplier)) <= tolerance_ * tolerance_) continue;
      left_.push_back({k, multiplier});
      for (const auto& [j, value] : factors.upper.row(k)) {
        if (holder_[j] == i) {
          row_[j] -= multiplier * value;
        } else {
          open(j, -multiplier * value);
        }
      }
    }
    for (Entry& entry : right_) entry.value = row_[entry.column];
  }

  V take_pivot(Index i) {
    Index& own = factors.columns[i];
    V pivot = holder_[own] == i ? row_[own] : V{};
    const auto largest =
        std::ranges::max_element(right_, {}, [](const Entry& e) { return std::norm(e.value); });
    if (largest != right_.end() && std::abs(pivot) < pivot_share * std::abs(largest->value) &&
        std::abs(largest->value) > least_pivot) {
      const Index other = largest->column, place = place_of_[other];
      factors.columns[place] = own, place_of_[own] = place;
      own = other, place_of_[other] = i, pivot = largest->value;
    }
    std::erase_if(right_, [&](const Entry& entry) { return entry.column == own; });
    // What is left of a dependent row is rounding error. A pivot of ordinary size does not magnify that.
    return std::abs(pivot) > least_pivot ? pivot : V{1};
  }

  void store(Index i) {
    const V pivot = factors.diagonal.emplace_back(take_pivot(i));
    const double least = tolerance_ * std::min(std::abs(pivot), 1.0);
    std::erase_if(right_, [&](const Entry& entry) { return std::norm(entry.value) <= least * least; });
    // What earlier rows did not need goes to the later ones, which are the denser.
    const Count own = std::ssize(a_.row(i)) - 1;
    const Count room = own + static_cast<Count>(spare_ * std::min(burst / (a_.rows() - i), 1.0));
    // Work on entries that find no room is wasted, and unstable factors would have no end of them.
    const bool overflows = std::ssize(left_) + std::ssize(right_) > 2 * room;
    tolerance_ =
        overflows ? std::clamp(2 * tolerance_, 1e-10, 1e100) : std::max(tolerance_ / 2, least_tolerance_);
    keep_largest(left_, std::max(room / 2, room - std::ssize(right_)));
    keep_largest(right_, room - std::ssize(left_));
    spare_ -= std::ssize(left_) + std::ssize(right_) - own;
    factors.lower.entries.insert(factors.lower.entries.end(), left_.begin(), left_.end());
    factors.upper.entries.insert(factors.upper.entries.end(), right_.begin(), right_.end());
    factors.lower.end_row(), factors.upper.end_row();
  }

  static void keep_largest(std::vector<Entry>& entries, Count most) {
    if (std::ssize(entries) <= most) return;
    std::ranges::nth_element(entries, entries.begin() + most, std::greater<>(), [](const Entry& entry) {
      return std::pair(std::norm(entry.value), entry.column);
    });
    entries.resize(most);
  }

  const HostMatrix<V>& a_;

  double tolerance_, least_tolerance_ = tolerance_, spare_;
  std::vector<Index> place_of_ = std::vector<Index>(a_.rows());
  std::vector<Index> holder_ = std::vector<Index>(a_.rows(), -1);  ///< The row whose value `row_` holds
  std::vector<V> row_ = std::vector<V>(a_.rows());
  std::vector<Entry> left_, right_;
  std::priority_queue<Index, std::vector<Index>, std::greater<>> waiting_;
};

}  // namespace

template <class V>
IncompleteFactors<V> factor_incompletely(const HostMatrix<V>& a, const IlutOptions& options) {
  return Elimination<V>(a, options).factors;
}

template IncompleteFactors<double> factor_incompletely(const HostMatrix<double>&, const IlutOptions&);
template IncompleteFactors<std::complex<double>> factor_incompletely(const HostMatrix<std::complex<double>>&,
                                                                     const IlutOptions&);

}  // namespace krylith
