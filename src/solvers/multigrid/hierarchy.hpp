// The set-up of algebraic multigrid: from a matrix to the levels of a cycle.
#pragma once

#include "krylith/base/storage/galerkin.hpp"
#include "krylith/solvers/multigrid/coarsener.hpp"
#include "krylith/solvers/multigrid/cycle.hpp"

namespace krylith {

template <class T>
class Hierarchy {
 public:
  Hierarchy(const LocalMatrix<T>& a, const AmgOptions& options, const AmgHints<T>& hints);

  /// What one set-up or update leaves.
  struct Built {
    std::shared_ptr<CycleLevels<T>> cycle;
    Prepared<T> traits;
    AmgSummary summary;
  };

  /// Sets up first if the matrix has changed.
  const Built& built();
  void update(const LocalMatrix<T>& a);
  /// Goes to full precision, and then to smoothers that cannot diverge. False once it has both.
  bool promote();
  [[nodiscard]] const LocalMatrix<T>& matrix() const { return *a_; }

 private:
  /// The way down from one level, which an update reuses.
  struct Transfer {
    GalerkinPatterns patterns;
    Blocks<T> p, r;
  };
  /// What an update starts from.
  struct Saved {
    Pattern scalars, nodes;
    std::vector<Transfer> transfers;
    std::vector<Calibration<T>> calibrations;  ///< Of the levels that are smoothed
  };
  class Setup;

  void build(const LocalMatrix<T>& a, bool saving, const Saved* reused);

  std::shared_ptr<const LocalMatrix<T>> a_;
  AmgOptions options_;
  Array<T> modes_;
  int mode_count_ = 0;
  std::vector<Csr<T>> prolongators_;
  typename AmgHints<T>::SmootherFactory smoother_;

  bool cautious_ = false;
  std::uint64_t matrix_version_ = 0, builds_ = 0;
  std::optional<Saved> saved_;
  Built built_;
};

}  // namespace krylith
