// Algebraic multigrid, set up and cycled where the matrix lives. See docs/multigrid.md.
#pragma once

#include "krylith/base/local_matrix.hpp"
#include "krylith/solvers/multigrid/options.hpp"
#include "krylith/solvers/multigrid/summary.hpp"
#include "krylith/solvers/options.hpp"
#include "krylith/solvers/result.hpp"

namespace krylith {

/// What a caller may know beyond the matrix. Vectors and matrices are copied, from any backend.
template <class T>
struct AmgHints {
  using SmootherFactory = std::function<std::shared_ptr<const Operator<T>>(const LocalMatrix<T>& level)>;

  /// A row for each node and a column for each of 2 or 3 dimensions, from which come the rigid-body modes.
  const LocalVector<T>* coordinates = nullptr;
  /// Up to 32 vectors that the matrix nearly maps to zero. By default, a constant for each unknown of a node.
  const LocalVector<T>* near_null_space = nullptr;
  /// A hierarchy of one's own: the prolongator to each level from the next, finest first.
  std::vector<const LocalMatrix<T>*> prolongators;
  /// Makes an approximate inverse of a level's matrix, to smooth with. The hierarchy keeps full precision.
  SmootherFactory smoother;
};

template <class T>
class Hierarchy;

/// As an operator it applies one cycle. It is set up on first use, and again after its matrix is edited or
/// moved. Copies share one hierarchy, and only one thread may use it at a time.
template <class T>
class Amg : public Operator<T> {
 public:
  explicit Amg(const LocalMatrix<T>& a, const AmgOptions& options = {}, const AmgHints<T>& hints = {});

  /// Repeats cycles until they converge. A Krylov solver with this as its preconditioner needs fewer.
  SolveResult solve(const LocalVector<T>& b, LocalVector<T>& x, const IterationOptions& options = {}) const;
  /// Takes new values on the same pattern, and keeps the prolongators. The first call is a full set-up that
  /// also saves what later calls reuse. Throws InvalidArgument if the pattern differs.
  void update(const LocalMatrix<T>& a);
  [[nodiscard]] AmgSummary summary() const;

  [[nodiscard]] Index rows() const override;
  [[nodiscard]] Index cols() const override { return rows(); }
  [[nodiscard]] BackendPtr backend() const override;

  [[nodiscard]] std::string name() const override { return "amg"; }
  [[nodiscard]] std::shared_ptr<const Operator<T>> share() const override {
    return std::make_shared<Amg>(*this);
  }
  Prepared<T> prepare(Count products) const override;
  void multiply(const T* x, const kernels::Epilogue<T>& out) const override;
  bool strengthen() const override;

 private:
  std::shared_ptr<Hierarchy<T>> hierarchy_;
};

}  // namespace krylith
