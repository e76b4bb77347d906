// Many small sparse systems on one pattern, solved in one launch. See docs/many-systems.md.
#pragma once

#include "krylith/base/local_vector.hpp"
#include "krylith/solvers/automatic/options.hpp"
#include "krylith/solvers/result.hpp"

namespace krylith {

/// Square matrices that share the pattern of one in CSR. The pattern may be on any backend, and is read
/// soonest on the host. Its rows need not be sorted, but may not repeat a column.
template <class T>
struct SparseBatch {
  Index count = 0, rows = 0;
  Array<Index> row_offsets, columns;
  Array<T> values;  ///< Matrix k has those from k * columns.size() on.
};

/// The tolerances mean what they do in IterationOptions, for each system on its own.
struct BatchOptions {
  Method solver = Method::automatic;  ///< BiCGStab, or CG for Hermitian definite matrices
  /// `direct` (a complete LU, without pivoting), `ilu`, `jacobi` or `none`. By default the first, if its
  /// factors have at most three times the entries of the matrix, and else ILU(0).
  Preconditioner preconditioner = Preconditioner::automatic;
  std::optional<double> relative_tolerance = {};
  double absolute_tolerance = 0;
  int max_iterations = 1000;
  bool weighted_test = true;
};

struct SystemResult {
  Status status;
  int iterations;
  double relative_residual;  ///< |b - A x| / |b|, computed afresh from the x that is returned
};

struct [[nodiscard]] BatchResult {
  std::vector<SystemResult> systems;
  std::string method;  ///< Such as "bicgstab + direct"

  /// The number of systems that did not converge.
  [[nodiscard]] Index failures() const;
  [[nodiscard]] bool converged() const { return failures() == 0; }
};

std::ostream& operator<<(std::ostream& out, const BatchResult& result);

/// b and x hold the systems' parts one after another, as one vector or as a column each, where the values
/// are. Each system starts from its part of x; an empty x is made, and starts from zero. A system that fails,
/// as one with a NaN does, has a status of its own and does not disturb the others.
template <class T>
BatchResult solve(const SparseBatch<T>& a, const LocalVector<T>& b, LocalVector<T>& x,
                  const BatchOptions& options = {});

}  // namespace krylith
