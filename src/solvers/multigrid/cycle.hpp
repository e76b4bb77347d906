// The levels as a cycle uses them: scaled, in their own precision and in fast layouts.
#pragma once

#include "krylith/base/columns.hpp"
#include "krylith/solvers/multigrid/amg.hpp"
#include "krylith/solvers/multigrid/level.hpp"

namespace krylith {

/// Levels are added from the finest down, each with the transfers between it and the one before.
template <class T>
class CycleLevels {
 public:
  virtual ~CycleLevels() = default;

  /// Adds a level that is smoothed, and returns the spectral radius of its scaled matrix, which it estimates
  /// unless it is known.
  virtual double add_level(const Level<T>& level, std::optional<double> known_radius) = 0;
  virtual void add_transfers(const Level<T>& fine, const Blocks<T>& p, const Blocks<T>& r,
                             const Level<T>& coarse) = 0;
  /// In place of add_transfers, where both levels have the scales that they had in a cycle of this precision.
  virtual void share_transfers(const CycleLevels& old) = 0;
  /// Adds a last level that is solved directly.
  virtual void add_inverse(const Level<T>& level) = 0;

  /// Ends the building, and fills in the levels and the bytes.
  virtual Prepared<T> finish(AmgSummary& summary) = 0;
  /// One cycle from zero on `size` times x, with the result divided by it again.
  virtual void multiply(const T* x, const kernels::Epilogue<T>& out, double size) const = 0;
  /// The same with a size of 1, for the columns of one bundle. The first call makes room for them.
  virtual void multiply_bundle(FewColumns<T> columns) const = 0;
  /// Whether the smoothers can work on bundles, and the matrices are large enough to gain from it.
  [[nodiscard]] virtual bool suits_bundles() const = 0;
};

/// The options leave nothing automatic.
template <class T>
std::shared_ptr<CycleLevels<T>> make_cycle(const AmgOptions& options, bool hermitian,
                                           const typename AmgHints<T>::SmootherFactory& smoother);

}  // namespace krylith
