// The pass over a matrix's values that gives its row weights, and the analysis that builds on it.
#pragma once

#include "krylith/base/analysis.hpp"
#include "krylith/base/storage/checked_csr.hpp"
#include "krylith/kernels/analysis.hpp"

namespace krylith {

template <class T>
class Survey {
 public:
  explicit Survey(const CheckedCsr<T>& a);

  /// Catches up with new values on the same pattern, in place.
  void repeat(const CheckedCsr<T>& a) { run(a, true); }
  [[nodiscard]] bool is_finite() const { return values_.rows[kernels::ValueSurvey::not_finite] == 0; }
  /// Throws InvalidArgument, naming the entry, if one is not finite.
  void require_finite(const CheckedCsr<T>& a) const;
  /// Takes a second pass, unless the matrix is exactly Hermitian with a full diagonal.
  [[nodiscard]] Analysis analyse(const CheckedCsr<T>& a) const;

  Array<Real<T>> weights;
  Array<kernels::RowKind> kinds;

 private:
  void run(const CheckedCsr<T>& a, bool again);

  Array<kernels::RowFacts<T>> pieces_;
  kernels::ValueSurvey values_{};
};

}  // namespace krylith
