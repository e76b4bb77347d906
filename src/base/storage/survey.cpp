#include "krylith/base/storage/survey.hpp"

#include "krylith/utils/fail.hpp"

namespace krylith {

using namespace kernels;

template <class T>
Survey<T>::Survey(const CheckedCsr<T>& a) : weights(a.rows, a.backend()), kinds(a.rows, a.backend()) {
  if (!a.backend()->is_host() && a.longest_row > 2 * RowFacts<T>::piece)
    pieces_ = {a.entries() / RowFacts<T>::piece, a.backend()};
  run(a, false);
}

template <class T>
void Survey<T>::run(const CheckedCsr<T>& a, bool again) {
  if (!pieces_.empty()) a.backend()->run(pieces_.size(), SurveyPieces<T>{a.layout(), pieces_.data()});
  values_ = reduce(a.backend(), a.rows, SurveyValues<T>{a.layout(), pieces_.data(), again, weights, kinds});
}

template <class T>
void Survey<T>::require_finite(const CheckedCsr<T>& a) const {
  if (is_finite()) return;
  const FirstFault fault = reduce(a.backend(), a.entries(), FindNotFinite<T>{a.values});
  if (!fault) return;  // Only a row's sum overflowed.
  fail("the matrix entry in row {} and column {} (counted from 0) is not finite",
       a.row_of_each_entry().get(fault.position()), a.columns.get(fault.position()));
}

template <class T>
Analysis Survey<T>::analyse(const CheckedCsr<T>& a) const {
  using V = ValueSurvey;
  const auto& [rows, totals, hashes, largest_row, largest_weight] = values_;
  const double coupled = std::max(a.rows - rows[V::fixed] - rows[V::empty], 1);
  const double variance =
      totals[V::squared_orders] / coupled - squared_magnitude(totals[V::orders] / coupled);
  const int block_size = a.best_block_size(6, sizeof(T), sizeof(Index));
  Analysis analysis{.rows = a.rows,
                    .cols = a.cols,
                    .entries = a.entries(),
                    .longest_row = a.longest_row,
                    .block_size = a.rows % block_size == 0 ? block_size : 1,
                    .empty_rows = rows[V::empty],
                    .fixed_rows = rows[V::fixed],
                    .zero_diagonals = rows[V::zero_diagonal],
                    .positive_diagonals = rows[V::positive],
                    .negative_diagonals = rows[V::negative],
                    .penalty_rows = rows[V::penalty],
                    .dominant_rows = rows[V::dominant],
                    .strongly_dominant_rows = rows[V::strongly_dominant],
                    .opposed_rows = rows[V::opposed],
                    .zero_sum_rows = rows[V::zero_sum],
                    .not_finite_rows = rows[V::not_finite],
                    .smallest_row = guarded_ratio(1.0, largest_weight.value),
                    .largest_row = largest_row.value,
                    .row_spread = std::log10(2.0) * std::sqrt(std::max(variance, 0.0)),
                    .diameter = guarded_ratio<double>(coupled * a.rows, totals[V::reach]),
                    .pattern_hash = hashes[V::pattern]};
  if (a.rows != a.cols || analysis.not_finite_rows > 0) return analysis;

  if (hashes[V::asymmetry] == 0) analysis.symmetry = Symmetry::exact;
  if (analysis.symmetry == Symmetry::exact && analysis.zero_diagonals == 0) return analysis;
  using Sketch = SketchAsymmetry<T>;
  const auto sums = reduce(a.backend(), a.rows, Sketch{a.layout(), weights, kinds});
  const double rounding = 16 * epsilon<T> * std::sqrt(sums[Sketch::squares]);
  analysis.has_zero_block = analysis.zero_diagonals > 0 && sums[Sketch::zero_block] <= rounding;
  if (analysis.symmetry != Symmetry::exact && std::abs(sums[Sketch::free]) <= rounding)
    analysis.symmetry = std::abs(sums[Sketch::all]) <= rounding ? Symmetry::rounding : Symmetry::dirichlet;
  return analysis;
}

#define INSTANTIATE(T) template class Survey<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
