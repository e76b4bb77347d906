#include "krylith/solvers/krylov/normal_equations.hpp"

#include "krylith/base/sparse_product.hpp"
#include "krylith/base/storage/checked_csr.hpp"
#include "krylith/kernels/krylov/lsqr.hpp"
#include "krylith/utils/fail.hpp"

namespace krylith {

template <class T>
LocalMatrix<T> normal_equations(const LocalMatrix<T>& a, bool diagonal_only) {
  using Limits = std::numeric_limits<Real<T>>;
  if (const double size = a.analysis().largest_row;
      size > std::sqrt(Limits::max()) || (size > 0 && size < std::sqrt(Limits::min())))
    fail("entries of size {:g} cannot be squared for LSQR's preconditioner; scale the matrix, or use 'none'",
         size);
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
