// The calls to SuperLU, whose headers stay out of all other files.
#pragma once

#include "krylith/solvers/direct/host_matrix.hpp"

namespace krylith {

template <class V>
class SuperLu {
 public:
  /// The matrix is scaled and ordered already, and has each diagonal entry. If it is singular, the factors
  /// are those of a matrix near it.
  explicit SuperLu(const HostMatrix<V>& a);
  ~SuperLu();

  /// Overwrites b with the solution.
  void solve(V* b) const;

 private:
  struct Factors;
  std::unique_ptr<Factors> factors_;
};

}  // namespace krylith
