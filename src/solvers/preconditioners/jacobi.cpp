#include "krylith/solvers/preconditioners/jacobi.hpp"

#include "krylith/base/storage/survey.hpp"
#include "krylith/kernels/preconditioner.hpp"
#include "krylith/kernels/product.hpp"

namespace krylith {
namespace {

template <class T>
Prepared<T> invert_diagonal(const LocalMatrix<T>& a) {
  const Array<T> factors(a.rows(), a.backend());
  a.backend()->run(a.rows(),
                   kernels::InvertDiagonal<T>{a.checked_csr().layout(), a.survey()->weights, factors});
  return {.recordable = true, .diagonal = factors.data(), .faster = [factors](const T* x, const auto& out) {
            factors.backend()->run(factors.size(), kernels::DiagonalProduct<T>{factors, x, out});
          }};
}

}  // namespace

template <class T>
Jacobi<T>::Jacobi(const LocalMatrix<T>& a) : MatrixPreconditioner<T>("jacobi", a, invert_diagonal<T>) {}

#define INSTANTIATE(T) template class Jacobi<T>;
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
