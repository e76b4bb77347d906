// A linear system on the backend under test, beside its reference.
#pragma once

#include "../support/support.hpp"

namespace krylith::testing {

template <class T>
struct System {
  explicit System(Triplets entries, const BackendPtr& backend = tested())
      : reference(std::move(entries)),
        rhs(Random(is_complex<T>, 5).numbers(reference.rows)),
        a(matrix_of<T>(reference, backend)),
        b(vector_of<T>(rhs, 1, backend)) {}
  /// One that suits the method.
  explicit System(Method method, Grid grid = {17, 13}, const BackendPtr& backend = tested())
      : System(Random(is_complex<T>)
                   .solvable(grid, method == Method::cg ? Coefficients::hermitian : Coefficients::general),
               backend) {}

  /// Solves from zero, checks the answer, and returns the number of iterations.
  int check(const KrylovSolver<T>& solver) const {
    LocalVector<T> x;
    const SolveResult result = solver.solve(b, x);
    check_solved(result, reference, rhs, x);
    return result.iterations;
  }

  Triplets reference;
  Numbers rhs;
  LocalMatrix<T> a;
  LocalVector<T> b;
};

}  // namespace krylith::testing
