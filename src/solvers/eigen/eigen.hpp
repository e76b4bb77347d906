// A few eigenvalues of a large operator, found where it lives. See docs/eigenvalues.md.
#pragma once

#include "krylith/solvers/automatic/options.hpp"
#include "krylith/solvers/multigrid/amg.hpp"

namespace krylith {

struct EstimateOptions {
  /// The relative residual to reach. By default 1e-2 in estimate_spectrum, and in power_iteration as in
  /// LOBPCG.
  std::optional<double> tolerance = {};
  int max_iterations = 10000;
  Monitor monitor = nullptr;  ///< Called every few iterations
};

template <class T>
struct [[nodiscard]] DominantPair {
  Status status = Status::iteration_limit;
  int iterations = 0;
  T value = {};
  double residual = 0;    ///< |A x - value x| / |value|
  LocalVector<T> vector;  ///< Of unit norm

  [[nodiscard]] bool converged() const { return status == Status::converged; }
};

/// The eigenvalue of largest magnitude of any square operator, provided that no other has that magnitude.
/// An empty guess stands for a random one.
template <class T>
DominantPair<T> power_iteration(const Operator<T>& a, const EstimateOptions& options = {},
                                const LocalVector<T>& guess = {});

/// Both values lie inside the spectrum, and move outwards with more iterations.
struct [[nodiscard]] SpectrumEstimate {
  Status status = Status::iteration_limit;
  int iterations = 0;
  double smallest = 0, largest = 0;
  double smallest_error = 0, largest_error = 0;  ///< An eigenvalue is at most this far from each.

  [[nodiscard]] bool converged() const { return status == Status::converged; }
  /// Infinite unless the operator is definite, since only then do its ends say how near it is to singular.
  [[nodiscard]] double condition_number() const;
};

/// The ends of the spectrum of a Hermitian A, by Lanczos's method.
template <class T>
SpectrumEstimate estimate_spectrum(const Operator<T>& a, const EstimateOptions& options = {});
/// The same for M A, where the preconditioner M is Hermitian, positive definite and does not vary.
template <class T>
SpectrumEstimate estimate_spectrum(const Operator<T>& a, const Operator<T>& m,
                                   const EstimateOptions& options = {});

struct EigenOptions {
  int count = 1;
  bool largest = false;                  ///< The top of the spectrum, in place of the bottom
  std::optional<double> tolerance = {};  ///< By default 1e-6, or 1e-3 in single precision
  int max_iterations = 1000;
  /// Further vectors that iterate along, so that the last pairs converge sooner. By default 2 + count / 5.
  std::optional<int> guard_vectors = {};
  /// An approximate inverse of A: its preconditioner applied once or, if it names a solver, that solver. By
  /// default multigrid for the smallest eigenvalues of a matrix with a positive diagonal, and otherwise none.
  SolveOptions preconditioning = {};
  Monitor monitor = nullptr;  ///< Gets the largest of the residuals after each iteration
};

/// What there may be to a problem beyond A. All but the hints must be on A's backend.
template <class T>
struct EigenInputs {
  const Operator<T>* mass = nullptr;            ///< B in A x = value B x: Hermitian and positive definite
  const Operator<T>* preconditioner = nullptr;  ///< In place of EigenOptions::preconditioning
  const LocalVector<T>* guess = nullptr;        ///< Columns to start from
  AmgHints<T> hints = {};
};

template <class T>
struct [[nodiscard]] EigenResult {
  Status status = Status::iteration_limit;
  int iterations = 0;
  std::vector<double> values;  ///< From the end of the spectrum inwards
  /// |A x - value B x| / |value B x|, computed afresh. For a value that is zero to working precision, it is
  /// relative to the terms that cancel in A x.
  std::vector<double> residuals;
  LocalVector<T> vectors;  ///< A column each, orthonormal in B's inner product
  std::string method;      ///< Such as "lobpcg + amg"
  double setup_seconds = 0, solve_seconds = 0;

  [[nodiscard]] bool converged() const { return status == Status::converged; }
};

/// A few eigenpairs at one end of the spectrum of a Hermitian A.
template <class T>
EigenResult<T> lobpcg(const Operator<T>& a, const EigenOptions& options = {},
                      const EigenInputs<T>& inputs = {});

}  // namespace krylith
