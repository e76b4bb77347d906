// Saad, Iterative Methods for Sparse Linear Systems, 2nd ed., sections 10.2 and 12.4.
#include "krylith/solvers/preconditioners/gauss_seidel.hpp"

#include "krylith/kernels/preconditioner.hpp"
#include "krylith/solvers/configuration/description.hpp"
#include "krylith/solvers/preconditioners/jacobi.hpp"
#include "krylith/solvers/preconditioners/triangular_factors.hpp"

namespace krylith {
namespace {

// With E = D / omega, the symmetric form is (2 - omega) (E + U)^-1 E (E + L)^-1.
template <class T>
typename MatrixPreconditioner<T>::SetUp sweeps(const RelaxationOptions& options, RowOrder order,
                                               bool symmetric) {
  check_ranges(options);
  return [=](const LocalMatrix<T>& a) {
    const ByLevels<T> ordered(a, order);
    const Array<T> factors = jacobi_factors(a), inverses(a.rows(), a.backend());
    a.backend()->run(a.rows(), kernels::GatherProduct<T>{
                                   ordered.order, factors, {.y = inverses, .alpha = Real<T>(options.omega)}});
    return substitute_exactly(ordered, inverses,
                              {.scale = symmetric ? 2 - options.omega : 1, .only_lower = !symmetric});
  };
}

}  // namespace

template <class T>
GaussSeidel<T>::GaussSeidel(const LocalMatrix<T>& a, const RelaxationOptions& options, RowOrder order)
    : MatrixPreconditioner<T>(order == RowOrder::given ? "gauss-seidel" : "multicolor-gauss-seidel", a,
                              sweeps<T>(options, order, false)) {}

template <class T>
SymmetricGaussSeidel<T>::SymmetricGaussSeidel(const LocalMatrix<T>& a, const RelaxationOptions& options,
                                              RowOrder order)
    : MatrixPreconditioner<T>(order == RowOrder::given ? "sgs" : "multicolor-sgs", a,
                              sweeps<T>(options, order, true)) {}

#define INSTANTIATE(T)            \
  template struct GaussSeidel<T>; \
  template struct SymmetricGaussSeidel<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
