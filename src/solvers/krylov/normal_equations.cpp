#include "krylith/solvers/krylov/normal_equations.hpp"

#include "krylith/base/sparse_product.hpp"
#include "krylith/base/storage/checked_csr.hpp"
#include "krylith/kernels/krylov/lsqr.hpp"

namespace krylith {

template <class T>
LocalMatrix<T> normal_equations(const LocalMatrix<T>& a, bool diagonal_only) {
  const LocalMatrix<T> adjoint = transpose(a, Transpose::conjugate);
  if (!diagonal_only) return adjoint * a;
  const CheckedCsr<T> rows = adjoint.checked_csr();
  const Array<T> squares(a.cols(), a.backend());
  const Array<Index> positions(a.cols(), a.backend());
  a.backend()->run(a.cols(), kernels::SquareRows<T>{view(rows.offsets), rows.values, squares, positions});
  return LocalMatrix<T>(Coo<T>{a.cols(), a.cols(), positions, positions, squares});
}

#define INSTANTIATE(T) template LocalMatrix<T> normal_equations(const LocalMatrix<T>&, bool);
KRYLITH_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace krylith
