// A sparse triangular system, scheduled on the host and solved on a backend.
#pragma once

#include "krylith/base/launch.hpp"
#include "krylith/solvers/direct/host_matrix.hpp"

namespace krylith {

template <class T>
class TriangularSolve {
 public:
  /// x[targets[k]] = (b[sources[k]] - the sum of rows(k, l) x[targets[l]]) * inverses[k], for rows that are
  /// strictly lower or else strictly upper. Empty inverses are ones.
  TriangularSolve(const HostMatrix<Wide<T>>& rows, bool lower, const std::vector<Index>& sources,
                  const std::vector<Index>& targets, const std::vector<Wide<T>>& inverses,
                  const BackendPtr& backend);

  void apply(const T* b, T* x) const;

 private:
  std::vector<Index> starts_;  ///< Of each level, and the end
  Array<Index> backend_starts_, columns_, sources_, targets_;
  Array<Count> offsets_;
  Array<T> values_, inverses_;
};

}  // namespace krylith
