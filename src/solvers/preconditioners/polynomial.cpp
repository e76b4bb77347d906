#include "krylith/solvers/preconditioners/polynomial.hpp"

#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/multigrid/amg.hpp"

namespace krylith {
namespace {

/// A cycle with no coarse level is just its two rounds of smoothing.
template <class T>
typename MatrixPreconditioner<T>::SetUp smoothing_alone(Smoother kind, const PolynomialOptions& options) {
  check_ranges(options);
  const AmgOptions one_level{.coarsening = Coarsening::classical,
                             .smoother = {kind, options.sweeps},
                             .block_size = 1,
                             .coarsest_rows = 1,
                             .max_levels = 1,
                             .reduced_precision = options.reduced_precision};
  return [one_level](const LocalMatrix<T>& a) {
    Prepared<T> prepared = Amg<T>(a, one_level).prepare(0);
    prepared.iterations = 200 / one_level.smoother.sweeps;
    return prepared;
  };
}

}  // namespace

template <class T>
Chebyshev<T>::Chebyshev(const LocalMatrix<T>& a, const PolynomialOptions& options)
    : MatrixPreconditioner<T>("chebyshev", a, smoothing_alone<T>(Smoother::chebyshev, options)) {}

template <class T>
Neumann<T>::Neumann(const LocalMatrix<T>& a, const PolynomialOptions& options)
    : MatrixPreconditioner<T>("neumann", a, smoothing_alone<T>(Smoother::jacobi, options)) {}

#define INSTANTIATE(T)          \
  template struct Chebyshev<T>; \
  template struct Neumann<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
