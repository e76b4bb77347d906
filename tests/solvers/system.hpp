// A linear system on the backend under test, beside its reference.
#pragma once

#include "../support/support.hpp"
#include "krylith/solvers/krylov/traits.hpp"

namespace krylith::testing {

inline std::vector<Method> every_method() {
  std::vector<Method> methods;
  for (std::size_t i = 1; i < method_names.size(); ++i) methods.push_back(static_cast<Method>(i));
  return methods;
}

/// The widest kind of matrix that a method takes.
inline Coefficients suited_to(Method method) {
  if (method == Method::cocg) return Coefficients::symmetric;
  return needs_symmetry(method) ? Coefficients::hermitian : Coefficients::general;
}

inline FunctionOperator<double> as_function(const Operator<double>& a) {
  const auto product = [&a](const auto& x, auto& y) { a.apply(x, y); };
  return FunctionOperator<double>(a.rows(), a.cols(), product, {.backend = a.backend()});
}

template <class T>
struct System {
  explicit System(Triplets entries, const BackendPtr& backend = tested())
      : reference(std::move(entries)),
        rhs(Random(is_complex<T>, 5).numbers(reference.rows)),
        a(matrix_of<T>(reference, backend)),
        b(vector_of<T>(rhs, 1, backend)) {}
  /// One that suits the method.
  explicit System(Method method, Grid grid = {17, 13}, const BackendPtr& backend = tested())
      : System(Random(is_complex<T>).solvable(grid, suited_to(method)), backend) {}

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
