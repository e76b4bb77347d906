// Smoothers for a matrix with a unit diagonal.
#pragma once

#include "krylith/base/operator.hpp"
#include "krylith/base/storage/storage.hpp"
#include "krylith/solvers/multigrid/options.hpp"

namespace krylith {

/// An approximate solution `factor * x`. One sweep from zero only scales b, and so needs no pass of its own.
template <class P>
struct Iterate {
  const P* x;
  Real<P> factor = 1;
};

/// Both calls are given two vectors to work in, and answer with one of them.
template <class P>
class Relaxation {
 public:
  virtual ~Relaxation() = default;

  /// Starts from zero. It may also answer with b itself.
  virtual Iterate<P> before(const P* b, P* x, P* spare) const = 0;
  /// Starts from x. It is the adjoint of before(), so that the cycle is symmetric.
  virtual P* after(const P* b, P* x, P* spare) const = 0;
  /// Whether it may be recorded, and whether it varies.
  [[nodiscard]] virtual Prepared<P> traits() const { return {.recordable = true}; }
};

template <class P>
using RelaxationPtr = std::unique_ptr<const Relaxation<P>>;

/// Jacobi or Chebyshev, for a matrix of this spectral radius. Left `alone`, with no coarse level, it reaches
/// further down the spectrum.
template <class P>
RelaxationPtr<P> make_polynomial(StoragePtr<P> a, const SmootherOptions& options, double radius, bool alone);
template <class P>
RelaxationPtr<P> make_gauss_seidel(const CheckedCsr<P>& a, int sweeps);
/// x += M (b - A x)
template <class P>
RelaxationPtr<P> make_correction(StoragePtr<P> a, std::shared_ptr<const Operator<P>> m, int sweeps);

}  // namespace krylith
